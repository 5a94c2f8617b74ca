package lookup

import (
	"context"
	"slices"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/parallel"
)

// batchSize is the most ids that every batched call here accepts. FSx sets it.
const batchSize = 50

// topic is a kind of thing, and the permission that it takes to ask about one.
type topic struct{ noun, permission string }

type question struct {
	topic
	id string
}

type answer struct {
	value any
	err   error
}

// request is one call to come. fetch leaves an id that does not exist out of its result, or fails.
type request struct {
	topic
	ids   []string
	asker string
	fetch func(ctx context.Context, ids []string) (map[string]any, error)
}

// batched answers a question that AWS takes many of in one call.
func batched[V any](v *View, about topic, id string, fetch func(context.Context, []string, func(id *string, value V)) error) (V, error) {
	return recall[V](v, question{about, id}, func() {
		open := func(r *request) bool { return r.topic == about && len(r.ids) < batchSize }
		if i := slices.IndexFunc(v.requests, open); i >= 0 {
			v.requests[i].ids = append(v.requests[i].ids, id)
			return
		}
		v.requests = append(v.requests, &request{about, []string{id}, v.Asker, func(ctx context.Context, ids []string) (map[string]any, error) {
			values := map[string]any{}
			return values, fetch(ctx, ids, func(id *string, value V) {
				if id != nil {
					values[*id] = value
				}
			})
		}})
	})
}

// single answers a question that takes a call of its own.
func single[V any](v *View, about topic, id string, fetch func(context.Context) (V, error)) (V, error) {
	return recall[V](v, question{about, id}, func() {
		v.requests = append(v.requests, &request{about, []string{id}, v.Asker, func(ctx context.Context, _ []string) (map[string]any, error) {
			value, err := fetch(ctx)
			return map[string]any{id: value}, err
		}})
	})
}

// exists is single for a call whose success is all that matters.
func exists(v *View, about topic, id string, call func(context.Context) (any, error)) error {
	_, err := single(v, about, id, func(ctx context.Context) (bool, error) {
		_, err := call(ctx)
		return true, err
	})
	return err
}

func recall[V any](v *View, q question, note func()) (V, error) {
	known, ok := v.account.answers[q]
	if !ok {
		if !v.noted[q] {
			v.noted[q] = true
			note()
		}
		known.err = ErrPending
	}
	value, _ := known.value.(V)
	return value, known.err
}

// send makes a request and remembers its answers.
func (a *Account) send(ctx context.Context, r *request) error {
	values, err := r.fetch(ctx, r.ids)
	if err != nil && !isDefinite(err) {
		if r.asker != "" {
			return awserr.Wrap(err, "look up %s %s for %s", r.noun, r.ids[0], r.asker)
		}
		return awserr.Wrap(err, "look up %s %s", r.noun, r.ids[0])
	}
	// One bad id fails a whole batch. Halving finds it, and still answers for the others.
	if err != nil && len(r.ids) > 1 && !awserr.Denied(err) {
		halves := [][]string{r.ids[:len(r.ids)/2], r.ids[len(r.ids)/2:]}
		return parallel.Each(halves, func(_ int, ids []string) error { return a.send(ctx, &request{r.topic, ids, r.asker, r.fetch}) })
	}
	if err != nil {
		values, err = nil, a.explain(question{r.topic, r.ids[0]}, err)
	}
	for _, id := range r.ids {
		q := question{r.topic, id}
		if value, found := values[id]; found || err != nil {
			a.remember(q, answer{value, err})
		} else {
			a.remember(q, answer{err: a.missing(q)})
		}
	}
	return nil
}

func (a *Account) remember(q question, known answer) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.answers[q] = known
}

type paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}

func eachPage[Page, Options any](ctx context.Context, pages paginator[Page, Options], read func(Page)) error {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		read(page)
	}
	return nil
}
