package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/source"
)

// gribVariable is a row of the listing of a GRIB file.
type gribVariable struct {
	Name       string   `json:"name"` // with its group
	LongName   string   `json:"long_name"`
	Units      string   `json:"units"`
	Dimensions []string `json:"dimensions"`
	Shape      []int    `json:"shape"`
	Fields     int      `json:"fields"`
	Stored     int64    `json:"stored_bytes"`
	LevelType  string   `json:"level_type"`
	Grid       string   `json:"grid"`
	Packing    string   `json:"packing"`
	Fault      string   `json:"fault,omitempty"` // the first thing that is not understood
}

// gribInfo lists the variables of a GRIB file, and as JSON each field's keys too. It lists what comes before a damaged
// message, and then fails.
func gribInfo(out io.Writer, path string, asJSON bool) error {
	file, damage := grib2.Open(path)
	if file == nil {
		return damage
	}
	defer file.Close()
	var variables []gribVariable
	for _, dataset := range grib2.Group(file.Fields) {
		for _, v := range dataset.Variables {
			variables = append(variables, summarizeGRIB(dataset.Name, v))
		}
	}
	if asJSON {
		fields := make([]map[string]any, len(file.Fields))
		for i, field := range file.Fields {
			fields[i] = field.Keys()
		}
		listing := map[string]any{
			"path": path, "format": source.FormatGRIB, "bytes": file.Size, "variables": variables, "fields": fields,
		}
		return errors.Join(printJSON(out, listing), damage)
	}
	var p page
	p.line("%s: GRIB, %s, %d fields", path, size(file.Size), len(file.Fields))
	p.row("variable", "dimensions", "levels", "grid", "packing", "stored", "units", "name")
	for _, v := range variables {
		lengths := make([]string, len(v.Shape))
		for i, length := range v.Shape {
			lengths[i] = fmt.Sprintf("%s=%d", v.Dimensions[i], length)
		}
		name := strings.TrimSuffix(v.LongName+"; "+v.Fault, "; ")
		packing := strings.TrimPrefix(v.Packing, "grid_")
		p.row(v.Name, strings.Join(lengths, " "), v.LevelType, v.Grid, packing, size(v.Stored), v.Units, name)
	}
	return errors.Join(p.print(out), damage)
}

func summarizeGRIB(group string, v *grib2.Variable) gribVariable {
	fields := slices.DeleteFunc(slices.Clone(v.Fields), func(field *grib2.Field) bool { return field == nil })
	first, parameter := fields[0], fields[0].Parameter()
	summary := gribVariable{
		Name:      strings.TrimPrefix(group+"/"+v.Name, "/"),
		LongName:  parameter.Name,
		Units:     parameter.Units,
		Fields:    len(fields),
		LevelType: first.LevelType(),
		Grid:      first.Grid.Type,
		Packing:   first.Packing.Name(),
	}
	for _, dimension := range v.Dimensions {
		summary.Dimensions = append(summary.Dimensions, dimension.Name)
		summary.Shape = append(summary.Shape, dimension.Size)
	}
	for _, field := range fields {
		summary.Stored += field.PackedSize()
		if err := cmp.Or(field.Err(), field.Product.Err()); err != nil && summary.Fault == "" {
			summary.Fault = err.Error()
		}
	}
	return summary
}
