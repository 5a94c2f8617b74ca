package official

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Installation is a Python environment that holds one release.
type Installation struct {
	Version, Directory string
}

// Python is the path of the environment's interpreter.
func (i Installation) Python() string { return filepath.Join(i.Directory, "bin", "python") }

// Environment is what the release needs to run. It gets an empty home, away from the user's AWS files.
func (i Installation) Environment(scratch string) []string {
	path := filepath.Join(i.Directory, "bin")
	if node, err := exec.LookPath("node"); err == nil {
		path += ":" + filepath.Dir(node)
	}
	// The release orders some lists by hash.
	return []string{"PYTHONHASHSEED=0", "HOME=" + scratch, "TMPDIR=" + scratch, "PATH=" + path + ":/usr/bin:/bin"}
}

// complete relies on pip, which installs a package after its dependencies.
func (i Installation) complete() bool {
	found, _ := filepath.Glob(filepath.Join(i.Directory, "lib/python*/site-packages", "aws_parallelcluster-"+i.Version+".dist-info"))
	return len(found) > 0
}

// Cache returns a path in the directory that keeps installations, and other things that are slow to make.
func Cache(elements ...string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(append([]string{cache, "clusterform"}, elements...)...), err
}

// Install returns the environment that CLUSTERFORM_OFFICIAL names, if that holds the release. Otherwise it returns the
// one in the cache, which it installs from PyPI on first use.
func Install(ctx context.Context, version string) (Installation, error) {
	if named := os.Getenv("CLUSTERFORM_OFFICIAL"); named != "" {
		directory, err := filepath.Abs(named)
		if own := (Installation{version, directory}); err != nil || own.complete() {
			return own, err
		}
	}
	directory, err := Cache("parallelcluster-" + version)
	cached := Installation{version, directory}
	if err != nil {
		return cached, err
	}
	// The tests of several packages may ask at once.
	lock, err := lockFile(directory + ".lock")
	if err != nil {
		return cached, err
	}
	defer lock.Close()
	if cached.complete() {
		return cached, nil
	}
	fmt.Fprintf(os.Stderr, "Installing ParallelCluster %s from PyPI into %s\n", version, directory)
	for _, command := range [][]string{
		{"python3", "-m", "venv", "--clear", directory},
		// The releases import six without requiring it, and pkg_resources, which setuptools has since dropped.
		{cached.Python(), "-m", "pip", "install", "--quiet", "aws-parallelcluster==" + version, "six", "setuptools<80"},
	} {
		if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
			return cached, fmt.Errorf("install ParallelCluster %s, which needs python3 with venv and pip: %w\n%s", version, err, output)
		}
	}
	return cached, nil
}

// lockFile waits for a lock, which lasts until the file is closed.
func lockFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
