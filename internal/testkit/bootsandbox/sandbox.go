// Package bootsandbox boots a node's user data inside bubblewrap, with stand-ins for the AMI's programs, and reports
// what it did. It is for tests.
//
// Boot scripts write under /etc, power the machine off and call the instance metadata service. So the sandbox has no
// network, a read-only root, throwaway directories, and only the host's tools listed here. There is no way to run without it.
package bootsandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Node is a launch template with its intrinsic functions resolved.
type Node struct {
	UserData string
	Init     Init
}

// Boot runs what cloud-init would on a first boot.
func Boot(ctx context.Context, node Node, machine Machine) (Trace, error) {
	userData, err := ParseUserData(node.UserData)
	if err != nil {
		return Trace{}, err
	}
	return run(ctx, machine, node.Init, userData.install)
}

// Update runs what cfn-hup would when the node's metadata has changed.
func Update(ctx context.Context, node Node, machine Machine) (Trace, error) {
	return run(ctx, machine, node.Init, func(*disk) string { return "exec /bin/sh " + configSets + "update" })
}

// run prepares a disk, on which install puts its own files and returns the shell to start with.
func run(ctx context.Context, machine Machine, init Init, install func(*disk) string) (Trace, error) {
	d, err := newDisk()
	if err != nil {
		return Trace{}, err
	}
	defer d.discard()
	machine.install(d)
	init.install(d)
	// The first file proves that an exit status is the script's and not bubblewrap's.
	d.write(state+"start", ": >"+state+"calls\n"+install(d)+"\n", 0o644)
	arguments, err := isolation(d.root.Name())
	if err := errors.Join(d.err, err); err != nil {
		return Trace{}, fmt.Errorf("prepare the sandbox: %w", err)
	}

	process := exec.CommandContext(ctx, "bwrap", append(arguments, "/bin/sh", state+"start")...)
	output, failure := process.CombinedOutput()
	calls, err := d.read(state + "calls")
	if err != nil || ctx.Err() != nil {
		return Trace{}, fmt.Errorf("run bubblewrap: %w: %s", errors.Join(failure, ctx.Err(), err), output)
	}
	files, err := d.contents()
	return Trace{Calls: parseCalls(calls), ExitCode: process.ProcessState.ExitCode(), Files: files, Output: string(output)}, err
}

func isolation(disk string) ([]string, error) {
	arguments := []string{
		"--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--dev", "/dev",
		"--clearenv", "--setenv", "PATH", "/usr/local/sbin:/usr/bin", "--symlink", "usr/bin", "/bin",
		"--ro-bind", filepath.Join(disk, standIns), standIns,
	}
	for _, libraries := range []string{"/lib", "/lib64", "/usr/lib", "/usr/lib64"} {
		arguments = append(arguments, "--ro-bind-try", libraries, libraries)
	}
	for _, tool := range []string{
		"awk", "bash", "cat", "cp", "cut", "env", "expr", "head", "jq", "mkdir", "rm", "sh", "sort", "stat", "tee", "touch", "tr", "wc", "which",
	} {
		path := "/usr/bin/" + tool
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		arguments = append(arguments, "--ro-bind", path, path)
	}
	for _, directory := range throwaway() {
		arguments = append(arguments, "--bind", filepath.Join(disk, directory), directory)
	}
	return append(arguments, "--remount-ro", "/", "--chdir", "/"), nil
}
