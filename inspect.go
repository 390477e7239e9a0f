package gridpress

import (
	"fmt"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
)

// Lattice says that values are Offset + k * Step for integers k >= 0, before rounding to their type.
type Lattice = codecs.Lattice

// Info is what a stream says of itself.
type Info struct {
	Layout
	Version  int      `json:"version"`
	Checksum Checksum `json:"checksum"`
	// Requirement is what the values were encoded to; empty means every bit.
	Requirement string `json:"requirement"`
	// Lattice is the first that a block has, or nil.
	Lattice *Lattice    `json:"lattice"`
	Blocks  []BlockInfo `json:"blocks"`
}

// BlockInfo says how one block was coded, and how well.
type BlockInfo struct {
	codecs.Description
	Shape []int `json:"shape"`
	Bytes int   `json:"bytes"`
}

// Inspect describes a stream without decoding it, so it does not check the blocks' checksums.
func Inspect(blob []byte) (Info, error) {
	s, err := openStream(blob, []int{})
	if err != nil {
		return Info{}, err
	}
	blocks := s.partition()
	info := Info{
		Layout:      s.Layout,
		Version:     FormatVersion,
		Checksum:    s.checksum,
		Requirement: s.require,
		Blocks:      make([]BlockInfo, blocks.count),
	}
	for index := range info.Blocks {
		_, _, shape := blocks.locate(index, s.Shape, []int{})
		payload := s.next().payload
		describe := codecs.Describe
		if payload[0] >= codecs.FirstLossyMethod {
			describe = describeLossyBlock
		}
		description, err := describe(s.Type, shape, payload)
		if err != nil {
			return Info{}, fmt.Errorf("block %d: %w", index, err)
		}
		info.Blocks[index] = BlockInfo{description, shape, len(payload)}
		if info.Lattice == nil {
			info.Lattice = description.Lattice
		}
	}
	return info, nil
}

// DetectLattice returns the one lattice that values lie on, missing values and a few outliers aside.
func DetectLattice[T Number](values []T) (Lattice, bool) {
	return DetectLatticeBytes(element.AsBytes(values), element.TypeOf[T]())
}

// DetectLatticeBytes is [DetectLattice] for little-endian values of a valid type.
func DetectLatticeBytes(data []byte, t Type) (Lattice, bool) {
	return codecs.DetectLattice(codecs.Array{Type: t, Shape: []int{len(data) / t.Size()}, Data: data})
}
