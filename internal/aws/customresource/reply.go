package customresource

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
)

// MaxReplyBytes is CloudFormation's limit on the whole body of a reply.
const MaxReplyBytes = 4096

const (
	cutMark = " [...]"
	// A reason keeps at least this much when the advice after it is long.
	minReasonBytes = 1000
)

// Reply is the answer to an Event.
type Reply struct {
	Failed             bool   `json:"failed,omitempty"`
	PhysicalResourceID string `json:"physicalResourceId"`
	// Reason is the cause of a failure and Advice what to do next. When space is short, the reason is cut first.
	Reason string            `json:"reason,omitempty"`
	Advice string            `json:"advice,omitempty"`
	Data   map[string]string `json:"data,omitempty"`
}

// Text is the reason and the advice in full, and Printable.
func (r Reply) Text() string { return strings.TrimSpace(Printable(r.Reason + " " + r.Advice)) }

// escapeSequence matches a terminal's colour, cursor and title codes.
var escapeSequence = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b]*(\a|\x1b\\)|\x1b[ -/]*[0-~]`)

// Printable drops colour codes and control characters, and puts the text on one line. One control character in a
// reason makes the parent stack's events unreadable.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsGraphic(r):
			return r
		default:
			return -1
		}
	}, escapeSequence.ReplaceAllString(text, ""))
}

// Fits reports whether the reply can be sent whole.
func (e Event) Fits(reply Reply) bool { return len(e.encode(reply)) <= MaxReplyBytes }

// Body encodes a reply, cut to fit. Every key of Data stays, since reading a missing one fails the parent stack.
func (e Event) Body(reply Reply) []byte {
	reply.Reason, reply.Advice, reply.Data = Printable(reply.Reason), Printable(reply.Advice), maps.Clone(reply.Data)
	longestFirst := slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(reply.Data))), func(a, b string) int {
		return len(reply.Data[b]) - len(reply.Data[a])
	})
	for _, key := range longestFirst {
		if !e.Fits(reply) {
			reply.Data[key] = ""
		}
	}
	e.shorten(&reply, &reply.Reason, minReasonBytes)
	e.shorten(&reply, &reply.Advice, 0)
	e.shorten(&reply, &reply.Reason, 0)
	return e.encode(reply)
}

// shorten cuts one text of the reply until the reply fits, but not below floor bytes.
func (e Event) shorten(reply *Reply, text *string, floor int) {
	whole := *text
	if len(whole) <= floor || e.Fits(*reply) {
		return
	}
	cut := func(length int) string { return strings.ToValidUTF8(whole[:length], "") + cutMark }
	tooLong := sort.Search(min(len(whole), MaxReplyBytes), func(length int) bool {
		*text = cut(length)
		return !e.Fits(*reply)
	})
	*text = cut(max(tooLong-1, floor))
}

func (e Event) encode(reply Reply) []byte {
	body := struct {
		Status             string
		Reason             string            `json:",omitempty"`
		PhysicalResourceID string            `json:"PhysicalResourceId"`
		StackID            string            `json:"StackId"`
		RequestID          string            `json:"RequestId"`
		LogicalResourceID  string            `json:"LogicalResourceId"`
		Data               map[string]string `json:",omitempty"`
	}{"SUCCESS", reply.Text(), reply.PhysicalResourceID, e.StackID, e.RequestID, e.LogicalResourceID, reply.Data}
	if reply.Failed {
		body.Status = "FAILED"
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // Strings always encode.
	return bytes.TrimSpace(out.Bytes())
}
