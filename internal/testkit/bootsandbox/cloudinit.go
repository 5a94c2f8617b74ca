package bootsandbox

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"os"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// UserData is a node's user data as cloud-init reads it.
type UserData struct {
	BootHook, CloudConfig, Script string
	// BootCommands and Files come from CloudConfig.
	BootCommands []string `yaml:"bootcmd"`
	Files        []File   `yaml:"write_files"`
}

// File is an entry of write_files.
type File struct{ Path, Permissions, Content string }

// ParseUserData takes a MIME archive with one part of each kind.
func ParseUserData(text string) (UserData, error) {
	var data UserData
	if err := data.readParts(text); err != nil {
		return UserData{}, fmt.Errorf("read user data: %w", err)
	}
	if err := yaml.Unmarshal([]byte(data.CloudConfig), &data); err != nil {
		return UserData{}, fmt.Errorf("read the cloud-config: %w", err)
	}
	return data, nil
}

func (u *UserData) readParts(text string) error {
	message, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil {
		return err
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	missing := map[string]*string{"text/cloud-boothook": &u.BootHook, "text/cloud-config": &u.CloudConfig, "text/x-shellscript": &u.Script}
	for parts := multipart.NewReader(message.Body, parameters["boundary"]); len(missing) > 0; {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		kind, _, _ := strings.Cut(part.Header.Get("Content-Type"), ";")
		if missing[kind] == nil {
			return fmt.Errorf("a part of type %s is not expected", kind)
		}
		body, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		*missing[kind] = string(body)
		delete(missing, kind)
	}
	return nil
}

// install returns cloud-init's steps. It goes on after one that fails.
func (u UserData) install(d *disk) string {
	for _, file := range u.Files {
		mode, err := strconv.ParseUint(file.Permissions, 8, 9)
		d.err = errors.Join(d.err, err)
		d.write(file.Path, file.Content, os.FileMode(mode))
	}
	d.write(state+"boothook", u.BootHook, 0o700)
	d.write(state+"bootcmd", "#!/bin/sh\n"+strings.Join(u.BootCommands, "\n"), 0o700)
	d.write(state+"script", u.Script, 0o700)
	return state + "boothook\n" + state + "bootcmd\nexec " + state + "script"
}
