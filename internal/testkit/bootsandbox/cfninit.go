package bootsandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Init is the AWS::CloudFormation::Init of a launch template.
type Init struct {
	ConfigSets map[string][]string
	Sections   map[string]Section
}

// Section is files to write, and then commands to run in the order of their names.
type Section struct {
	Files    map[string]struct{ Content json.RawMessage }
	Commands map[string]struct{ Command, Cwd string }
}

// UnmarshalJSON reads the metadata's own form, in which the sections stand beside configSets.
func (i *Init) UnmarshalJSON(data []byte) error {
	var sets struct{ ConfigSets map[string][]string }
	if err := json.Unmarshal(data, &sets); err != nil {
		return err
	}
	i.ConfigSets = sets.ConfigSets
	err := json.Unmarshal(data, &i.Sections)
	delete(i.Sections, "configSets")
	return err
}

// install writes a script for each config set, which the stand-in for cfn-init runs.
func (i Init) install(d *disk) {
	for set, sections := range i.ConfigSets {
		var script strings.Builder
		script.WriteString("set -e\n")
		for _, name := range sections {
			i.Sections[name].install(d, state+"sections/"+name, &script)
		}
		d.write(configSets+set, script.String(), 0o644)
	}
}

func (s Section) install(d *disk, staging string, script *strings.Builder) {
	for name, file := range s.Files {
		// Content is text, or an object that is written as JSON.
		var content string
		if json.Unmarshal(file.Content, &content) != nil {
			content = string(file.Content)
		}
		d.write(staging+name, content, 0o644)
		fmt.Fprintf(script, "mkdir -p %q\ncp %q %q\n", path.Dir(name), staging+name, name)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Commands)) {
		command := s.Commands[name]
		d.write(staging+"/"+name, command.Command, 0o644)
		fmt.Fprintf(script, "(cd %q && exec /bin/sh %q)\n", cmp.Or(command.Cwd, "."), staging+"/"+name)
	}
}
