// Package tasks runs functions on several goroutines, and brings a panic back to the one that waits for them. Only
// there can the C interface turn it into an error; anywhere else it would end the host program.
package tasks

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Group is an errgroup.Group in all other ways.
type Group struct {
	errgroup.Group
	fault atomic.Pointer[string]
}

// Go runs task, once the limit allows.
func (g *Group) Go(task func() error) {
	g.Group.Go(func() error {
		defer func() {
			value := recover()
			if value != nil {
				g.fault.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", value, debug.Stack())))
			}
		}()
		return task()
	})
}

// Wait returns the first error once all tasks have ended, or panics if one did.
func (g *Group) Wait() error {
	err := g.Group.Wait()
	fault := g.fault.Load()
	if fault != nil {
		panic(*fault)
	}
	return err
}
