// Package choices records what the encoder of a GRIB field was free to choose, so that its bytes can be made again.
//
// A packer says at each choice what it expects. While it records, it also looks up what the source has, and only the
// surprises take room. While it replays, it is told the same answers. So one function does both, and they cannot fall
// out of step.
package choices

import (
	"math"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
	"github.com/gridpress/gridpress/internal/wire"
)

// Kinds is the number of lists in a log.
const Kinds = 7

// Log holds the choices for one field.
type Log struct {
	// Source is the packed data whose choices are being recorded. It is nil in a replay.
	Source []byte
	// Guessing asks a recording packer not to pack: it notes what it can from the source alone, and the rest is taken
	// to be as expected.
	Guessing bool
	// Lists keeps kinds of choice apart, because their surprises follow different laws.
	Lists [Kinds]List

	written []byte      // the kept bytes, while recording
	kept    wire.Reader // the same in a replay
}

// Record returns an empty log.
func Record(source []byte) *Log {
	log := &Log{Source: source}
	for i := range log.Lists {
		log.Lists[i].left = never
	}
	return log
}

// Replay reads all that is left of r as a log that [Log.Append] wrote.
func Replay(r *wire.Reader) *Log {
	log := &Log{kept: wire.NewReader(r.Section())}
	for i := range log.Lists {
		list := &log.Lists[i]
		list.replaying = true
		list.left = never
		if r.Len() == 0 {
			continue
		}
		if coded := r.Section(); len(coded) > 0 {
			list.surprises = &surprises{coder: bitcoder.NewDecoder(coded)}
			list.readGap()
		}
	}
	return log
}

// Append appends a log that has been recorded.
func (l *Log) Append(dst []byte) []byte {
	dst = wire.AppendSection(dst, l.written)
	end := len(dst)
	for i := range l.Lists {
		s := l.Lists[i].surprises
		if s == nil {
			dst = wire.AppendSection(dst, nil)
			continue
		}
		s.coder.Uint(&s.gaps, 0)
		// The decoder reads zeros past the end, so one more does no harm, and no list with surprises is empty.
		dst = wire.AppendSection(dst, append(s.coder.Finish(), 0))
		end = len(dst)
	}
	return dst[:end]
}

// Recording reports whether the log has a source.
func (l *Log) Recording() bool { return !l.Lists[0].replaying }

// Keep records bytes as they are, or replays them. A replay gives nil once they have run out.
func (l *Log) Keep(actual []byte) []byte {
	if !l.Recording() {
		return l.kept.Section()
	}
	l.written = wire.AppendSection(l.written, actual)
	return actual
}

// never is a gap longer than any field.
const never = math.MaxInt64

// List is the choices of one kind: for each surprise, the number of choices before it that were as expected, and then
// its value.
type List struct {
	left      int64 // counts down with each choice that is as expected
	replaying bool
	surprises *surprises // nil if there are none
}

type surprises struct {
	coder        bitcoder.Coder
	gaps, values bitcoder.Number
}

// Choose returns the choice that the source made. A replay ignores actual, and may return any number.
func (l *List) Choose(expected, actual uint32) uint32 {
	if l.left > 0 && (l.replaying || actual == expected) {
		l.left--
		return expected
	}
	return l.surprise(actual)
}

func (l *List) surprise(actual uint32) uint32 {
	if l.replaying {
		actual = uint32(l.surprises.coder.Uint(&l.surprises.values, 0))
		l.readGap()
		return actual
	}
	if l.surprises == nil {
		l.surprises = &surprises{coder: bitcoder.NewEncoder(nil)}
	}
	s := l.surprises
	s.coder.Uint(&s.gaps, uint64(never-l.left)+1)
	s.coder.Uint(&s.values, uint64(actual))
	l.left = never
	return actual
}

// readGap reads one more than the next gap, or 0 after the last surprise.
func (l *List) readGap() {
	l.left = int64((l.surprises.coder.Uint(&l.surprises.gaps, 0) - 1) & never)
}
