package convert

import (
	"cmp"
	"context"
	"fmt"
	"os"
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
	Path   string        `json:"path"`
	Format ncfile.Format `json:"format"`
	Bytes  int64         `json:"bytes"`
	// Source is what a compressed file records of its original: name, format, size and sha256.
	Source    map[string]string `json:"source,omitempty"`
	Variables []VariableInfo    `json:"variables"`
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
		v.Dimensions, v.Shape, v.Filters = listed(v.Dimensions), listed(v.Shape), listed(v.Filters)
	}
	return info, err
}

func describeFile(path string, d *ncfile.Dataset) (FileInfo, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return FileInfo{}, err
	}
	info := FileInfo{Path: path, Format: d.Format, Bytes: stat.Size(), Source: map[string]string{}}
	for _, a := range d.Root().Attributes {
		if key, ok := strings.CutPrefix(a.Name, "gridpress_source_"); ok {
			info.Source[key], _ = a.Text()
		}
	}
	for _, v := range d.Variables {
		if v.IsBareDimension() {
			continue
		}
		described, err := variableInfo(v)
		if err != nil {
			return info, source.InVariable(v, err)
		}
		info.Variables = append(info.Variables, described)
	}
	return info, nil
}

func variableInfo(v *ncfile.Variable) (info VariableInfo, err error) {
	info = VariableInfo{
		Name: source.Name(v), Type: v.Type.Name, Dimensions: v.Dimensions, Shape: v.Shape, Chunks: v.Storage.Chunks,
		Bytes: v.Size(), StoredBytes: v.Stored, Ratio: ratio(v.Size(), v.Stored), BitsPerValue: ratio(8*v.Stored, int64(v.Len())),
		Requirement: v.Text(lossy.RequirementAttribute),
	}
	for _, f := range v.Storage.Filters {
		name := cmp.Or(losslessFilters[f.ID], fmt.Sprint("filter ", f.ID))
		if f.ID == filter.ID {
			name = filter.Name
		}
		info.Filters = append(info.Filters, name)
	}
	if v.Len() == 0 {
		return info, nil
	}
	if slices.Equal(info.Filters, []string{filter.Name}) {
		return info, info.inspectChunks(v)
	}
	if info.Method = strings.Join(info.Filters, "+"); info.Method == "" {
		info.Method = "plain"
	}
	if !v.Type.Element.IsFloat() || v.Size() < smallBytes || !v.CanCode() {
		return info, nil
	}
	tiles, _ := samples(v, scan.Rows(v, latticeSampleBytes), 1)
	values := make([]byte, tiles[0].Len()*v.Type.Size)
	if err := v.Values.Read(tiles[0], values); err != nil {
		return info, err
	}
	stream, err := gridpress.AppendEncodeBytes(nil, values, layoutOf(v, tiles[0]), gridpress.Options{Level: gridpress.Fast})
	if err != nil {
		return info, err
	}
	inspected, err := gridpress.Inspect(stream)
	info.Lattice = inspected.Lattice
	return info, err
}

func layoutOf(v *ncfile.Variable, box ncfile.Box) gridpress.Layout {
	piece := *v
	piece.Storage.Chunks = box.Count
	return piece.ChunkLayout()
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
			methods = append(methods, strings.Join(strings.Fields(block.Method+" "+block.Model+" "+block.Coder), "+"))
		}
	}
	slices.Sort(methods)
	info.Method = strings.Join(slices.Compact(methods), ", ")
	return nil
}
