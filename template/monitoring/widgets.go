package monitoring

import (
	"strconv"

	"clusterform/template/cfn"
)

const (
	gridWidth     = 24
	panelHeight   = 6
	widgetsPerRow = 4
)

// layout places widgets from top to bottom.
type layout struct {
	region  string
	widgets []cfn.Map
	y       int
}

// widget is a dashboard widget that has no place yet.
type widget struct {
	kind       string
	properties cfn.Map
}

// row gives its widgets equal widths. There are at most widgetsPerRow.
func (b *layout) row(height int, widgets ...widget) {
	width := gridWidth / len(widgets)
	for i, w := range widgets {
		if w.kind == "metric" || w.kind == "log" {
			w.properties["region"] = b.region
		}
		b.widgets = append(b.widgets, cfn.Map{
			"type": w.kind, "x": i * width, "y": b.y, "width": width, "height": height, "properties": w.properties,
		})
	}
	b.y += height
}

func (b *layout) heading(text string) {
	b.row(1, widget{"text", cfn.Map{"markdown": "## " + text, "background": "transparent"}})
}

// series is one line of a graph.
type series struct {
	namespace, metric string
	// dimensions alternates names and values.
	dimensions  []any
	label, stat string
	// perSecond turns the sum of each period into a rate.
	perSecond bool
}

// annotation is a horizontal line.
type annotation struct {
	label string
	value int
}

func graph(title string, limit annotation, lines ...series) widget {
	var metrics [][]any
	for i, line := range lines {
		options := cfn.Map{"label": line.label, "stat": line.stat}
		if line.perSecond {
			id := "m" + strconv.Itoa(i)
			options = cfn.Map{"id": id, "stat": "Sum", "visible": false}
			metrics = append(metrics, []any{cfn.Map{"id": id + "_rate", "expression": id + "/PERIOD(" + id + ")", "label": line.label}})
		}
		metrics = append(metrics, append(append([]any{line.namespace, line.metric}, line.dimensions...), options))
	}
	properties := cfn.Map{
		"title": title, "view": "timeSeries", "period": 300, "metrics": metrics,
		"yAxis": cfn.Map{"left": cfn.Map{"min": 0, "showUnits": false}},
	}
	if limit.label != "" {
		properties["annotations"] = cfn.Map{"horizontal": []cfn.Map{{"label": limit.label, "value": limit.value}}}
	}
	return widget{"metric", properties}
}

// logTable shows the newest lines that pass a Logs Insights filter.
func logTable(title string, logGroup any, fields string, filter ...any) widget {
	return widget{"log", cfn.Map{"title": title, "view": "table", "query": cfn.Concat(
		"SOURCE '", logGroup, "' | fields @timestamp, "+fields+" | filter ", cfn.Concat(filter...), " | sort @timestamp desc | limit 100",
	)}}
}
