package bootsandbox

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
)

const (
	// state is the sandbox's own directory. standin.sh knows it too.
	state      = "/var/sandbox/"
	configSets = state + "config-sets/"
	// standIns is first on the PATH that boot scripts set.
	standIns = "/usr/local/sbin/"
)

func throwaway() []string { return []string{"/etc", "/opt", "/sys", "/tmp", "/var"} }

// disk is the host directory behind the sandbox's own files. No path leads out of it. Failed writes collect in err.
type disk struct {
	root *os.Root
	err  error
}

func newDisk() (*disk, error) {
	directory, err := os.MkdirTemp("", "bootsandbox")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(directory)
	if err != nil {
		return nil, errors.Join(err, os.Remove(directory))
	}
	d := &disk{root: root}
	d.mkdir(throwaway()...)
	return d, nil
}

func (d *disk) discard() {
	_ = d.root.Close()
	_ = os.RemoveAll(d.root.Name())
}

func (d *disk) mkdir(directories ...string) {
	for _, directory := range directories {
		d.err = errors.Join(d.err, d.root.MkdirAll("."+directory, 0o755))
	}
}

func (d *disk) write(name, content string, mode os.FileMode) {
	d.mkdir(path.Dir(name))
	d.err = errors.Join(d.err, d.root.WriteFile("."+name, []byte(content), mode))
}

func (d *disk) read(name string) (string, error) {
	content, err := d.root.ReadFile("." + name)
	return string(content), err
}

// contents returns the node's files by path, without the sandbox's own.
func (d *disk) contents() (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(d.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		name = "/" + name
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(name, state) && !strings.HasPrefix(name, standIns) {
			files[name], err = d.read(name)
		}
		return err
	})
	return files, err
}
