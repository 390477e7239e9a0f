package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/gridpress/gridpress/grib2"
)

type sampleCommand struct {
	File       string            `arg:"" help:"A GRIB file."`
	At         places            `required:"" placeholder:"LAT,LON" help:"Places, in degrees north and east."`
	Where      map[string]string `placeholder:"KEY=VALUE" help:"Only fields with that key, such as shortName=2t."`
	EarthWinds bool              `help:"Turn vectors that point along the grid's axes to east and north."`
}

type places []grib2.Place

// Decode takes one place or several. It reads the tokens itself, as a southern latitude looks like a flag.
func (p *places) Decode(context *kong.DecodeContext) error {
	text := context.Scan.Pop().String()
	place, valid := parsePlace(text)
	if !valid {
		return fmt.Errorf("%q is not LAT,LON with a latitude from -90 to 90", text)
	}
	for valid {
		*p = append(*p, place)
		place, valid = parsePlace(context.Scan.Peek().String())
		if valid {
			context.Scan.Pop()
		}
	}
	return nil
}

func parsePlace(text string) (place grib2.Place, valid bool) {
	lat, lon, _ := strings.Cut(text, ",")
	var latErr, lonErr error
	place.Lat, latErr = strconv.ParseFloat(strings.TrimSpace(lat), 64)
	place.Lon, lonErr = strconv.ParseFloat(strings.TrimSpace(lon), 64)
	return place, latErr == nil && lonErr == nil && math.Abs(place.Lat) <= 90 && math.Abs(place.Lon) <= 720
}

var sampleColumns = []string{
	"field", "name", "units", "time", "valid_time", "step_type", "window_hours",
	"level_type", "level", "bottom_level", "member", "vector_axes",
	"lat", "lon", "point_lat", "point_lon", "value",
}

// Run prints every field that it can, and then fails if there was one that it could not.
func (c *sampleCommand) Run(out io.Writer) error {
	file, damage := grib2.Open(c.File)
	if file == nil {
		return damage
	}
	defer file.Close()
	filter := grib2.Filter{}
	for key, value := range c.Where {
		filter[key] = []any{value}
	}
	fields, err := grib2.Select(file.Fields, filter)
	if err != nil {
		return errors.Join(err, damage)
	}
	table := csv.NewWriter(out)
	_ = table.Write(sampleColumns) // Errors stay with the writer.
	var firstFault error
	index := 0
	for _, field := range fields {
		index += slices.Index(file.Fields[index:], field)
		samples, axes, err := c.sample(file.Fields, index)
		if firstFault == nil && err != nil {
			firstFault = fmt.Errorf("%s: field %d: %w", c.File, index+1, err)
		}
		description := describeField(field, index, axes)
		for i, s := range samples {
			place := []string{cell(c.At[i].Lat), cell(c.At[i].Lon), angleCell(s.Lat), angleCell(s.Lon)}
			_ = table.Write(slices.Concat(description, place, []string{cell(s.Value)}))
		}
	}
	table.Flush()
	return errors.Join(table.Error(), firstFault, damage)
}

// sample also says along which axes a vector's component points.
func (c *sampleCommand) sample(fields []*grib2.Field, index int) (samples []grib2.Sample, axes string, err error) {
	field := fields[index]
	samples, err = field.Sample(c.At)
	switch {
	case err != nil || field.Component() == "":
		return samples, "", err
	case !field.Grid.RelativeWinds:
		return samples, "earth", nil
	case !c.EarthWinds:
		return samples, "grid", nil
	}
	partner := grib2.OtherComponent(fields, index)
	if partner == nil {
		return nil, "", errors.New("the file lacks the vector's other component, so it cannot be turned")
	}
	others, err := partner.Sample(c.At)
	for i := 0; err == nil && i < len(samples); i++ {
		u, v, own := []float64{samples[i].Value}, []float64{others[i].Value}, &samples[i]
		wanted := u
		if field.Component() == "y" {
			u, v = v, u
		}
		if own.Point >= 0 {
			err = field.Grid.TurnWinds(own.Point, u, v)
			own.Value = wanted[0]
		}
	}
	if err != nil {
		return nil, "", err
	}
	return samples, "earth", nil
}

func describeField(field *grib2.Field, index int, axes string) []string {
	p, parameter := &field.Product, field.Parameter()
	var validTime, stepType, window, member string
	if p.Err() == nil {
		validTime = field.ValidTime().Format(time.RFC3339)
		stepType = field.StepType()
		window = cell(p.Window.Hours())
	}
	if p.Member >= 0 {
		member = strconv.Itoa(p.Member)
	}
	return []string{
		strconv.Itoa(index + 1), parameter.VariableName, parameter.Units,
		field.ReferenceTime.Format(time.RFC3339), validTime, stepType, window,
		field.LevelType(), cell(p.Level.Value), cell(p.Level.Bottom), member, axes,
	}
}

// cell is empty for a missing value.
func cell(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return fmt.Sprint(value)
}

func angleCell(degrees float64) string { return cell(math.Round(degrees*1e6) / 1e6) }
