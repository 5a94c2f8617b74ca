package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// openTerminal returns a pseudo-terminal: the user's side, and the program's.
func openTerminal(t *testing.T) (user, terminal *os.File) {
	t.Helper()
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("this machine has no pseudo-terminals: %v", err)
	}
	t.Cleanup(func() { user.Close() })
	if err := unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	if err == nil {
		terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return user, terminal
}

func TestDeleteAsksFirst(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	answer := func(want exitCode, typed string) {
		user, terminal := openTerminal(t)
		if _, err := user.WriteString(typed); err != nil {
			t.Fatal(err)
		}
		command := s.command(deleteArgs()...)
		command.Stdin = terminal
		s.finish(want, command).warns("Delete cluster hpc in us-east-1 of account 123456789012")
	}
	for _, typed := range []string{"\n", "n\n", "yes not\n", "\x04"} {
		answer(exitNo, typed)
	}
	s.wantNoChange()
	answer(exitOK, "y\n")
	s.wantDeleted()
}

func TestAnInterruptEndsTheQuestion(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	user, terminal := openTerminal(t)
	command := s.command(deleteArgs()...)
	command.Stdin, command.Stderr = terminal, terminal
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	terminal.Close()
	if _, err := bufio.NewReader(user).ReadString(']'); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != int(exitInterrupted) {
		t.Errorf("got %v", err)
	}
	s.wantNoChange()
}

func TestColorOnATerminalUnlessDeclined(t *testing.T) {
	s := newShell(t)
	s.stdin = s.edited()
	for setting, want := range map[string]string{"NO_COLOR=": "\x1b[32mValid\x1b[0m: 0", "NO_COLOR=1": "Valid: 0", "TERM=dumb": "Valid: 0"} {
		user, terminal := openTerminal(t)
		command := s.command("validate", "--offline", "-")
		command.Env, command.Stdout = append([]string{setting}, s.env...), terminal
		if err := command.Run(); err != nil {
			t.Fatal(err)
		}
		terminal.Close()
		// The read ends with an error once the other side is closed.
		shown, _ := io.ReadAll(user)
		wantParts(t, string(shown), want)
	}
}
