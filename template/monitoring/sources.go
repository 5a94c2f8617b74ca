package monitoring

import "strings"

// metricSources are resources of one kind that share their graphs, such as the volumes of an array.
type metricSources struct {
	namespace string
	list      []metricSource
}

type metricSource struct {
	name       string
	dimensions []any
}

// labeledMetric is a metric and what to call it.
type labeledMetric struct{ metric, label string }

func (s metricSources) readWrite(title, read, write string) widget {
	return s.rates(title, labeledMetric{read, "Read"}, labeledMetric{write, "Write"})
}

func (s metricSources) rates(title string, metrics ...labeledMetric) widget {
	return s.graph(title, series{perSecond: true}, metrics)
}

func (s metricSources) gauges(title, stat string, metrics ...labeledMetric) widget {
	return s.graph(title, series{stat: stat}, metrics)
}

func (s metricSources) graph(title string, line series, metrics []labeledMetric) widget {
	var lines []series
	for _, each := range s.list {
		for _, r := range metrics {
			line.namespace, line.metric, line.dimensions = s.namespace, r.metric, each.dimensions
			line.label = strings.TrimSpace(r.label + " " + each.name)
			lines = append(lines, line)
		}
	}
	return graph(title, annotation{}, lines...)
}
