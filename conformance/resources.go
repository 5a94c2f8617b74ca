package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/mail"
	"path"
	"regexp"
	"slices"
	"strings"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/localcloud"
	"clusterform/internal/localcloud/wire"
)

// ownWriting lists by type the properties that are code or prose, or that locate them.
var ownWriting = map[string][]string{
	"AWS::Lambda::Function":      {"Architectures", "Code", "Environment", "Handler", "MemorySize", "Runtime", "Timeout"},
	"AWS::CloudWatch::Dashboard": {"DashboardBody"},
	evaluate.StackType:           {"Parameters", "TemplateURL"},
}

// resourceName is where a snapshot holds a stack's resource.
func resourceName(stack localcloud.Stack, id string) string {
	resource := stack.Resources[id]
	if resource.Type != "AWS::EC2::SecurityGroupIngress" && resource.Type != "AWS::EC2::SecurityGroupEgress" {
		return "Resources/" + id
	}
	// The official release numbers these in an order of no meaning, so they go by what they allow.
	rule := maps.Clone(resource.Properties)
	delete(rule, "Description")
	return "Resources/" + strings.TrimRight(id, "0123456789") + fmt.Sprint(rule)
}

func (s snapshot) addResource(stack localcloud.Stack, id string) error {
	at, resource := resourceName(stack, id), stack.Resources[id]
	properties := maps.Clone(resource.Properties)
	for _, name := range append(ownWriting[resource.Type], "Description", "AlarmDescription") {
		// The template that a config names in AdditionalResources is the user's.
		if at != "Resources/AdditionalCfnStack" {
			delete(properties, name)
		}
	}
	for key, value := range resource.Definition {
		if key != "Properties" && key != "Metadata" && key != "DependsOn" {
			s.addProperty(at+"/"+key, value)
		}
	}
	for _, other := range evaluate.List(resource.Definition["DependsOn"]) {
		s[at+"/DependsOn/"+resourceName(stack, path.Join(path.Dir(id), fmt.Sprint(other)))] = "a dependency"
	}
	s.addProperty(at, properties)
	s.addInit(at+"/Init", wire.Fields(resource.Definition).Child("Metadata", "AWS::CloudFormation::Init"))
	if userData := wire.Fields(properties).Child("LaunchTemplateData").Text("UserData"); userData != "" {
		return s.addUserData(at+"/UserData", userData)
	}
	return nil
}

// addProperty adds a value as CloudFormation reads it: a scalar is text, and an empty list is no list.
func (s snapshot) addProperty(at string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		if value["Statement"] != nil {
			s.addGrants(at, wire.Fields(value).Children("Statement"))
			return
		}
		for key, item := range value {
			if key != "UserData" {
				s.addProperty(at+"/"+key, item)
			}
		}
	case []any:
		if strings.HasSuffix(at, "/ManagedPolicyArns") {
			value = sorted(value)
		}
		for i, item := range value {
			var label any = i
			if tag, _ := item.(map[string]any); tag["Key"] != nil && tag["Value"] != nil {
				label = tag["Key"]
			}
			s.addProperty(fmt.Sprint(at, "/", label), item)
		}
	default:
		s[at] = scalar(value)
	}
}

// addGrants adds each action on each resource, however the statements group them.
func (s snapshot) addGrants(at string, statements []wire.Fields) {
	for _, statement := range statements {
		terms := maps.Clone(statement)
		maps.DeleteFunc(terms, func(key string, _ any) bool { return key == "Sid" || key == "Action" || key == "Resource" })
		targets := statement.Texts("Resource")
		if targets == nil {
			targets = []string{""}
		}
		for _, action := range statement.Texts("Action") {
			for _, target := range targets {
				s[fmt.Sprintf("%s/%s %s %v", at, action, target, terms)] = "a grant"
			}
		}
	}
}

var amiEntryPoint = regexp.MustCompile(`aws-parallelcluster-entrypoints::\w+|fetch_and_run -\w+|cfn-signal`)

// addInit adds the files that cfn-init writes, and the order in which each config set enters the AMI's programs.
func (s snapshot) addInit(at string, init wire.Fields) {
	sets := init.Child("configSets")
	for set := range sets {
		var entries []string
		for _, section := range sets.Texts(set) {
			commands := init.Child(section, "commands")
			for _, name := range slices.Sorted(maps.Keys(commands)) {
				entries = append(entries, amiEntryPoint.FindAllString(commands.Child(name).Text("command"), -1)...)
			}
		}
		s[at+"/configSets/"+set] = strings.Join(entries, ", ")
	}
	for section := range init {
		for name := range init.Child(section, "files") {
			file := init.Child(section, "files", name)
			s[at+name+"/mode"] = file.Text("mode")
			if text, ok := file["content"].(string); !ok || !json.Valid([]byte(text)) || s.addFile(at+name, []byte(text)) != nil {
				s.addTyped(at+name, file["content"])
			}
		}
	}
}

// addUserData adds the JSON files, such as dna.json, that the cloud-config parts of user data write.
func (s snapshot) addUserData(at, userData string) error {
	message, err := mail.ReadMessage(strings.NewReader(userData))
	if err != nil {
		return err
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	for parts := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && strings.HasPrefix(part.Header.Get("Content-Type"), "text/cloud-config") {
			err = s.addCloudConfig(at, part)
		}
		if err != nil {
			return err
		}
	}
}

func (s snapshot) addCloudConfig(at string, part io.Reader) error {
	text, err := io.ReadAll(part)
	if err != nil {
		return err
	}
	var settings wire.Fields
	if err := evaluate.Decode(text, &settings); err != nil {
		return err
	}
	for _, file := range settings.Children("write_files") {
		if name := file.Text("path"); strings.HasSuffix(name, ".json") {
			if err := s.addFile(at+name, []byte(file.Text("content"))); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}
