package convert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// latticeSampleBytes is how much of a plain variable is read to look for a lattice.
const latticeSampleBytes = 256 << 10

// FileInfo says how a file stores its variables.
type FileInfo struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	Bytes  int64  `json:"bytes"`
	// Source is the name, format, size and sha256 of the file that this one was made from, if it is unchanged since.
	Source map[string]string `json:"source,omitempty"`
	// EarlierSource is the same for a file that may have been changed since, or that has only inherited the attributes.
	EarlierSource map[string]string `json:"earlier_source,omitempty"`
	// Restorable says that the file holds what rebuilds its source's bytes.
	Restorable bool           `json:"restorable"`
	Variables  []VariableInfo `json:"variables"`
}

// VariableInfo says how one variable is stored. Method and Lattice come from a few of its chunks or, where it does
// not use the filter, Lattice from a piece of its values.
type VariableInfo struct {
	Name         string             `json:"name"`
	Type         string             `json:"type"`
	Dimensions   []string           `json:"dimensions"`
	Shape        []int              `json:"shape"`
	Chunks       []int              `json:"chunks"`
	Bytes        int64              `json:"bytes"`
	StoredBytes  int64              `json:"stored_bytes"`
	Ratio        float64            `json:"ratio"`
	BitsPerValue float64            `json:"bits_per_value"`
	Filters      []string           `json:"filters"`
	Method       string             `json:"method"`
	Lattice      *gridpress.Lattice `json:"lattice"`
	Requirement  string             `json:"requirement,omitempty"`
}

// Info describes a file, reading little of it.
func Info(ctx context.Context, path string) (FileInfo, error) {
	answer, err := Options{}.ask(ctx, request{Task: describing, Path: path})
	info := answer.Info
	info.Variables = listed(info.Variables)
	for i := range info.Variables {
		v := &info.Variables[i]
		v.Dimensions = listed(v.Dimensions)
		v.Shape = listed(v.Shape)
		v.Filters = listed(v.Filters)
	}
	return info, err
}

func describeFile(path string, d *ncfile.Dataset) (FileInfo, error) {
	info := FileInfo{Path: path, Format: string(d.Format), Bytes: fileSize(path)}
	made := provenanceOf(path, d)
	named := map[string]string{"name": made.Name, "format": made.Format, "size": made.Size, "sha256": made.SHA256}
	info.Restorable = made.HasRecord
	if made.Sealed {
		info.Source = named
	} else if made.Format != "" {
		info.EarlierSource = named
	}
	for _, v := range d.Variables {
		if v.IsBareDimension() {
			continue
		}
		described, err := describeVariable(v)
		if err != nil {
			return info, source.InVariable(v, err)
		}
		info.Variables = append(info.Variables, described)
	}
	return info, nil
}

func describeVariable(v *ncfile.Variable) (info VariableInfo, err error) {
	info = VariableInfo{
		Name:         source.Name(v),
		Type:         v.Type.Name,
		Dimensions:   v.Dimensions,
		Shape:        v.Shape,
		Chunks:       v.Storage.Chunks,
		Bytes:        v.Size(),
		StoredBytes:  v.Stored,
		Ratio:        ratio(v.Size(), v.Stored),
		BitsPerValue: ratio(8*v.Stored, int64(v.Len())),
		Requirement:  v.Text(lossy.RequirementAttribute),
	}
	for _, f := range v.Storage.Filters {
		info.Filters = append(info.Filters, filterName(f.ID))
	}
	if v.Len() == 0 {
		return info, nil
	}
	if slices.Equal(info.Filters, []string{filter.Name}) {
		err = info.inspectChunks(v)
		return info, err
	}
	info.Method = cmp.Or(strings.Join(info.Filters, "+"), "plain")
	if v.Type.Element.IsFloat() && v.Size() >= smallBytes && v.CanCode() {
		info.Lattice, err = findLattice(v)
	}
	return info, err
}

func filterName(id int) string {
	if id == filter.ID {
		return filter.Name
	}
	return cmp.Or(losslessFilters[id], fmt.Sprint("filter ", id))
}

// findLattice encodes a piece from the middle of a variable, to see whether the codec finds a lattice in it.
func findLattice(v *ncfile.Variable) (*gridpress.Lattice, error) {
	boxes, _ := samples(v, scan.Rows(v, latticeSampleBytes), 1)
	values := make([]byte, boxes[0].Len()*v.Type.Size)
	if err := v.Values.Read(boxes[0], values); err != nil {
		return nil, err
	}
	piece := *v
	piece.Storage.Chunks = boxes[0].Count
	fast := gridpress.Options{Level: gridpress.Fast}
	stream, err := gridpress.AppendEncodeBytes(nil, values, piece.ChunkLayout(), fast)
	if err != nil {
		return nil, err
	}
	inspected, err := gridpress.Inspect(stream)
	return inspected.Lattice, err
}

func (info *VariableInfo) inspectChunks(v *ncfile.Variable) error {
	var methods []string
	tiles, _ := samples(v, v.Storage.Chunks, sampledTiles)
	for _, tile := range tiles {
		stream, err := v.StoredChunk(tile.Start)
		if err != nil {
			return err
		}
		if len(stream) == 0 {
			continue
		}
		inspected, err := gridpress.Inspect(stream)
		if err != nil {
			return fmt.Errorf("chunk at %v: %w", tile.Start, err)
		}
		if info.Lattice == nil {
			info.Lattice = inspected.Lattice
		}
		for _, block := range inspected.Blocks {
			stages := strings.Fields(block.Method + " " + block.Model + " " + block.Coder)
			methods = append(methods, strings.Join(stages, "+"))
		}
	}
	slices.Sort(methods)
	info.Method = strings.Join(slices.Compact(methods), ", ")
	return nil
}
