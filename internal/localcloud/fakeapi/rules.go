package fakeapi

import (
	"cmp"
	"slices"
	"strings"

	"clusterform/internal/document"
	"clusterform/internal/release"
)

type difference struct {
	path     string
	old, new *document.Node
}

// compare goes by raw values, as the real API does: "200" is a change from 200.
func compare(path string, old, requested *document.Node) []difference {
	if old.Equal(requested) {
		return nil
	}
	before, after := children(path, old), children(path, requested)
	if len(before) == 0 || len(after) == 0 {
		return []difference{{path, old, requested}}
	}
	var found []difference
	for _, child := range after {
		found = append(found, compare(child.Key, document.NewMap(before...).Get(child.Key), child.Value)...)
	}
	for _, child := range before {
		if document.NewMap(after...).Get(child.Key) == nil {
			found = append(found, difference{child.Key, child.Value, nil})
		}
	}
	return found
}

// children returns a section's values, or a list's named items, by path.
func children(path string, node *document.Node) []document.Field {
	if node == nil {
		return nil
	}
	var fields []document.Field
	for _, field := range node.Fields {
		fields = append(fields, document.Field{Key: strings.TrimPrefix(path+"."+field.Key, "."), Value: field.Value})
	}
	for _, item := range node.Items {
		if name := cmp.Or(item.Get("Name"), item.Get("Key")); name != nil {
			fields = append(fields, document.Field{Key: path + "[" + name.Text + "]", Value: item})
		}
	}
	return fields
}

// judge returns the change set, and the refusals if there are any.
func (e *exchange) judge(differences []difference, fleetRunning bool) (object, bool) {
	if len(differences) == 0 {
		return object{"message": "Bad Request: No changes found."}, false
	}
	var changes, refusals []object
	for _, d := range differences {
		before, after := e.value(d.old), e.value(d.new)
		changes = append(changes, object{"parameter": d.path, "currentValue": before, "requestedValue": after})
		if reason := e.refusal(d, fleetRunning); reason != "" {
			refusals = append(refusals, object{"parameter": d.path, "currentValue": before, "requestedValue": after, "message": reason})
		}
	}
	if len(refusals) > 0 {
		return object{"message": "The update is refused.", "changeSet": changes, "updateValidationErrors": refusals}, false
	}
	return object{"changeSet": changes}, true
}

// refusal has one rule of each kind. Like the real rules, they let storage be removed and some sections be added whole.
func (e *exchange) refusal(d difference, fleetRunning bool) string {
	if strings.HasPrefix(d.path, "Tags") && release.Nearest(e.options.Release).Has(release.Since("3.15.0")) {
		return ""
	}
	under := func(sections ...string) bool {
		return slices.ContainsFunc(sections, func(section string) bool { return strings.HasPrefix(d.path, section) })
	}
	addsItem := d.old == nil && strings.HasSuffix(d.path, "]")
	switch {
	case under("SharedStorage", "Monitoring", "HeadNode.Networking.Additional"), d.path == "HeadNode.Ssh", d.path == "DevSettings",
		under("Scheduling") && (addsItem || strings.Contains(d.path, ".Max")):
		return ""
	case under("Scheduling") && fleetRunning:
		return "Stop the compute fleet first."
	case under("DirectoryService") && (fleetRunning || e.options.LoginNodes > 0):
		return "Stop the compute fleet and the login nodes first."
	case under("Scheduling", "DirectoryService"):
		return ""
	default:
		return "This is not currently supported. Put back " + printed(d.old) + "."
	}
}

func (e *exchange) value(node *document.Node) any {
	if e.options.OldShapes {
		return node
	}
	return printed(node)
}

func printed(node *document.Node) string {
	if node == nil {
		return "-"
	}
	return cmp.Or(node.Text, strings.ReplaceAll(string(node.CompactJSON()), `"`, `'`))
}
