package modeltest

import (
	"strings"
	"sync"
	"time"
)

// transcript holds the test's notes and the function's log, in order.
type transcript struct {
	now   func() time.Time
	mutex sync.Mutex
	lines []line
}

type line struct {
	text   string
	logged bool
}

// Write takes a line of the function's log, whose time is the real one.
func (t *transcript) Write(text []byte) (int, error) {
	_, rest, _ := strings.Cut(string(text), " ")
	t.add("      "+rest, true)
	return len(text), nil
}

func (t *transcript) add(text string, logged bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.lines = append(t.lines, line{t.now().Format(time.TimeOnly) + " " + text, logged})
}

func (t *transcript) text(withLog bool) string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var text strings.Builder
	for _, l := range t.lines {
		if withLog || !l.logged {
			text.WriteString(l.text)
		}
	}
	return text.String()
}
