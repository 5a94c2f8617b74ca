package monitoring

import "strings"

// subjects are like resources that share their graphs, such as the volumes of an array.
type subjects struct {
	namespace string
	list      []subject
}

type subject struct {
	name       string
	dimensions []any
}

// reading is a metric and what to call it.
type reading struct{ metric, label string }

func (s subjects) readWrite(title, read, write string) widget {
	return s.rates(title, reading{read, "Read"}, reading{write, "Write"})
}

func (s subjects) rates(title string, readings ...reading) widget {
	return s.graph(title, series{perSecond: true}, readings)
}

func (s subjects) levels(title, stat string, readings ...reading) widget {
	return s.graph(title, series{stat: stat}, readings)
}

func (s subjects) graph(title string, line series, readings []reading) widget {
	var lines []series
	for _, each := range s.list {
		for _, r := range readings {
			line.namespace, line.metric, line.dimensions = s.namespace, r.metric, each.dimensions
			line.label = strings.TrimSpace(r.label + " " + each.name)
			lines = append(lines, line)
		}
	}
	return graph(title, mark{}, lines...)
}
