// Package pool keeps idle buffers where any thread finds them. A plain sync.Pool reserves an item for each processor,
// so one caller that moves between processors would come to hold a set of buffers on each.
package pool

import "sync"

// Of holds idle values of T. Its zero value is ready.
type Of[T any] struct{ idle sync.Pool }

// placeholder takes a processor's reserved place.
type placeholder struct{}

// Get returns an idle value, or a new one.
func (p *Of[T]) Get() *T {
	for {
		switch item := p.idle.Get().(type) {
		case *T:
			return item
		case nil:
			return new(T)
		}
	}
}

// Put makes a value idle.
func (p *Of[T]) Put(item *T) {
	p.idle.Put(placeholder{}) //nolint:staticcheck // an empty struct allocates nothing
	p.idle.Put(item)
}
