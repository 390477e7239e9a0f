// Package patches stores the few words that a formula gets wrong: where each is, and by how much its bits are off.
// A value that was rounded another way is off by one or two and costs little; an outlier costs about its own size
// (docs/format.md, "Mappings").
package patches

import (
	"encoding/binary"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// List is some patches in ascending order. It keeps its buffers across Reset.
type List struct {
	gaps, changes []byte
	next          int // the first place that can still be patched
}

// Reset empties l.
func (l *List) Reset() {
	l.gaps = l.gaps[:0]
	l.changes = l.changes[:0]
	l.next = 0
}

// Add notes that the word at index should be wanted, where the formula gives found.
func Add[W element.Word](l *List, index int, wanted, found W) {
	l.gaps = wire.AppendCount(l.gaps, index-l.next)
	l.changes = binary.AppendUvarint(l.changes, uint64(ints.Zigzag(wanted-found)))
	l.next = index + 1
}

// Append appends the list.
func (l *List) Append(dst []byte) []byte {
	dst = wire.AppendCount(dst, len(l.gaps))
	if len(l.gaps) == 0 {
		return dst
	}
	dst = bytecoder.AppendSkewed(dst, l.gaps)
	return bytecoder.AppendSkewed(wire.AppendCount(dst, len(l.changes)), l.changes)
}

// Apply reads a list into l and patches words with it.
func Apply[W element.Word](l *List, words []W, r *wire.Reader) error {
	l.gaps = element.Resize(l.gaps, r.Count(len(words)))
	if len(l.gaps) == 0 {
		return r.Err()
	}
	if err := bytecoder.DecodeSkewed(l.gaps, r); err != nil {
		return err
	}
	l.changes = element.Resize(l.changes, r.Count(binary.MaxVarintLen64*len(l.gaps)))
	if err := bytecoder.DecodeSkewed(l.changes, r); err != nil {
		return err
	}
	gaps := wire.NewReader(l.gaps)
	changes := wire.NewReader(l.changes)
	for index := 0; gaps.Len() > 0; index++ {
		index += gaps.Count(len(words) - 1 - index)
		if gaps.Err() != nil {
			return wire.Damaged("a patch lies outside the block")
		}
		words[index] += ints.Unzigzag(W(changes.Uvarint()))
	}
	return changes.Err()
}
