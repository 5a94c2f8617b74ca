package customresource

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clusterform/internal/testkit/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 100) }

func TestBodyAlwaysFitsAndKeepsItsKeys(t *testing.T) {
	event := Event{RequestID: "request", StackID: strings.Repeat("s", 200), LogicalResourceID: strings.Repeat("l", 255)}
	long := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 400).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		reply := Reply{
			PhysicalResourceID: strings.Repeat("p", 300), Reason: "cause: " + long.Draw(t, "reason"), Advice: long.Draw(t, "advice"),
			Data: map[string]string{"a": long.Draw(t, "a"), "b": long.Draw(t, "b")},
		}
		body := event.Body(reply)
		var got struct {
			Reason string
			Data   map[string]string
		}
		if err := json.Unmarshal(body, &got); err != nil || len(body) > MaxReplyBytes || len(got.Data) != 2 || !strings.HasPrefix(got.Reason, "cause:") {
			t.Fatalf("%d bytes, %v: %s", len(body), err, body)
		}
	})
}

func TestAdviceOutlastsALongReason(t *testing.T) {
	body := string(Event{}.Body(Reply{Failed: true, Reason: strings.Repeat("why ", 5000), Advice: "Run this."}))
	if !strings.Contains(body, `[...] Run this."`) || len(body) != MaxReplyBytes {
		t.Errorf("%d bytes, ending in %s", len(body), body[len(body)-150:])
	}
}

func TestReasonIsPrintable(t *testing.T) {
	body := string(Event{}.Body(Reply{Failed: true, Reason: "\x1b[1;31mFATAL\x1b[0m:\tno\x00 s\u009bpace\n", Advice: "Free\rsome."}))
	if want := `"Reason":"FATAL: no space  Free some."`; !strings.Contains(body, want) {
		t.Errorf("got %s, want %s", body, want)
	}
}
