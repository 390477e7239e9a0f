// Package search finds the smallest payload that meets a requirement on one block.
//
// The block's texture picks the families that may win (choose.go). For each of them, a search widens the step as far as
// the checker accepts (steps.go). A trial of one step renders the block, repairs the points that break a term, and
// checks every point (trial.go, repair.go). The smallest payload that passed is kept, unless the exact one is as small.
package search

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/pool"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/families"
)

const (
	// leastGain is the share of the exact size that a loss must save.
	leastGain = 0.01
	// leastMixingGain is the share of a transform's size that a grid must save at level max, where its mixing model
	// takes some fifty times as long to decode.
	leastMixingGain = 0.1
)

// Encoder codes blocks one after another, and keeps its buffers between them.
type Encoder struct {
	block    families.Block
	families *families.Set
	repairs  families.Repairs // of the last trial

	exact []byte // the exact payload
	last  result // of the last trial
	best  result // has no family until a trial has been offered
}

// result is a setting that was tried, and what came of it.
type result struct {
	families.Setting
	// use is the largest share of a budget, or of what the guard allows, that the setting uses.
	use              float64
	decoded, payload []byte
}

var idleEncoders pool.Of[Encoder]

// NewEncoder returns an encoder, which the caller should release.
func NewEncoder() *Encoder {
	e := idleEncoders.Get()
	if e.families == nil {
		e.families = families.NewSet()
	}
	return e
}

// Release lets later calls use e's buffers.
func (e *Encoder) Release() {
	e.block.Close()
	// Quantize takes arrays of any size, and the pool should keep no more than a block of the widest type.
	if cap(e.last.decoded) > 8*codecs.MaxValues {
		e.last.decoded = nil
	}
	idleEncoders.Put(e)
}

// Encoded is one block's result. Its slices last until the encoder's next call.
type Encoded struct {
	Payload []byte
	// Decoded is what the payload decodes to.
	Decoded []byte
	Plan    Plan
}

// EncodeBlock returns the smallest payload that it finds to meet v's requirement. That is the exact payload, or one
// that is shorter by more than the requirement takes to store. The chunk is valid, little-endian, and holds at most
// codecs.MaxValues. A plan that is not empty replaces the search.
func (e *Encoder) EncodeBlock(v *check.Variable, c check.Chunk, plan Plan, options codecs.Options) (Encoded, error) {
	b := &e.block
	b.Options = options
	e.best.Setting = families.Setting{}
	e.best.use = 0
	e.best.payload = e.best.payload[:0]

	mayLose := b.Begin(v, c, families.ForStream)
	e.exact = codecs.Append(e.exact[:0], codecs.Array{Type: c.Type, Shape: c.Shape, Data: c.Data}, options)
	if plan != "" {
		if err := e.follow(v, plan, mayLose); err != nil {
			return Encoded{}, err
		}
	} else if mayLose {
		e.chooseFamily()
	}
	if e.best.Family == nil || !e.lossPays() {
		return Encoded{Payload: e.exact, Decoded: c.Data, Plan: Exact}, nil
	}
	return Encoded{Payload: e.best.payload, Decoded: e.best.decoded, Plan: planOf(e.best.Setting)}, nil
}

// lossPays reports whether the best lossy payload is worth it, with the requirement that the stream must then store.
func (e *Encoder) lossPays() bool {
	if e.block.SharedGrid {
		// An exact block beside a rounded one could break the order, whatever their sizes are.
		return !bytes.Equal(e.best.decoded, e.block.Chunk.Data)
	}
	size := len(e.best.payload) + len(e.block.Require.String()) + binary.MaxVarintLen16
	return float64(size) < (1-leastGain)*float64(len(e.exact))
}

// follow offers the result of a plan, which must pass the same checks as any other.
func (e *Encoder) follow(v *check.Variable, plan Plan, mayLose bool) error {
	foreign := fmt.Errorf("the plan %q does not meet %v on this data: it was made for another", plan, v.Require)
	if mayLose && e.block.SharedGrid {
		// Only one setting keeps the order, and it takes no search to find it.
		e.chooseFamily()
		return nil
	}
	if plan == Exact {
		return nil
	}
	if !mayLose {
		return foreign
	}
	s, err := plan.setting(e.families, e.block.LevelCount)
	if err != nil {
		return err
	}
	if s.Step > s.Family.Widest(&e.block) || !e.try(s).passed() {
		return foreign
	}
	e.offer()
	return nil
}

// offer codes the last trial, and keeps it if it is the cheapest so far.
func (e *Encoder) offer() {
	e.last.payload = families.AppendPayload(e.last.payload[:0], &e.block, e.last.Family, e.last.decoded, &e.repairs)
	if e.best.Family == nil || e.cost(&e.last) < e.cost(&e.best) {
		e.best, e.last = e.last, e.best
	}
}

// cost is the size of a result, with a surcharge where it is slow to decode.
func (e *Encoder) cost(r *result) float64 {
	size := float64(len(r.payload))
	usesExactCoder := r.Family.Traits().Method == 0 || r.Family == e.families.ScaledGrid
	if usesExactCoder && e.block.Options.Level == codecs.Max {
		return size / (1 - leastMixingGain)
	}
	return size
}
