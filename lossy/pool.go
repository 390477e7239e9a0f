package lossy

import "sync"

// pool keeps idle buffers where any thread finds them. A plain sync.Pool reserves an item for each processor, so one
// caller that moves between processors would come to hold a set of buffers on each.
type pool[T any] struct{ idle sync.Pool }

// placeholder takes a processor's reserved place.
type placeholder struct{}

func (p *pool[T]) get() *T {
	for {
		switch item := p.idle.Get().(type) {
		case *T:
			return item
		case nil:
			return new(T)
		}
	}
}

func (p *pool[T]) put(item *T) {
	p.idle.Put(placeholder{}) //nolint:staticcheck // an empty struct allocates nothing
	p.idle.Put(item)
}
