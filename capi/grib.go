//go:build !reader

package main

// #include "gridpress.h"
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/grib2"
)

// classified has the text of one error, and is also of a kind that has a status.
type classified struct {
	error
	kind error
}

func (c classified) Is(target error) bool { return target == c.kind }

func gribStatus(message *C.char, body func() error, required ...unsafe.Pointer) C.gridpress_status {
	return status(message, func() error {
		err := body()
		switch {
		case errors.Is(err, grib2.ErrDamaged):
			return classified{err, gridpress.ErrDamaged}
		case errors.Is(err, grib2.ErrUnsupported):
			return classified{err, gridpress.ErrUnsupported}
		}
		return err
	}, required...)
}

// selectFields calls use with the fields of some files that pass a filter.
func selectFields(paths []string, filterText *C.char, partial bool, use func([]*grib2.Field) error) error {
	var filter grib2.Filter
	if filterText != nil {
		if err := json.Unmarshal([]byte(C.GoString(filterText)), &filter); err != nil {
			return fmt.Errorf("%w: filter: %w", gridpress.ErrArgument, err)
		}
	}
	file, err := openAll(paths)
	if file == nil {
		return err
	}
	defer file.Close()
	if err != nil && (!partial || !errors.Is(err, grib2.ErrDamaged)) {
		return err
	}
	fields, err := grib2.Select(file.Fields, filter)
	if err != nil {
		return classified{err, gridpress.ErrArgument}
	}
	return use(fields)
}

// fieldCall is the arguments that every call on one field starts with.
type fieldCall struct {
	message, path, address *C.char
	readsValues            bool
}

// gribCost bounds the working memory of unpacking, in bytes a point: the packed field, its integers and its values.
const gribCost = 24

// run calls use with the field, unless a required pointer is null.
func (c fieldCall) run(use func(*grib2.Field) error, required ...unsafe.Pointer) C.gridpress_status {
	return gribStatus(c.message, func() error {
		var address grib2.Address
		if err := address.UnmarshalText([]byte(C.GoString(c.address))); err != nil {
			return classified{err, gridpress.ErrArgument}
		}
		file, err := openField(C.GoString(c.path), address, c.readsValues)
		if err != nil {
			return err
		}
		defer file.Close()
		field := file.Fields[0]
		if !c.readsValues {
			return use(field)
		}
		return withRoom(int64(field.Grid.Points)*gribCost, func() error { return use(field) })
	}, append(required, unsafe.Pointer(c.path), unsafe.Pointer(c.address))...)
}

// wholeGrid guards a call whose buffers must have a place for every point.
func wholeGrid(count C.size_t, use func(*grib2.Field) error) func(*grib2.Field) error {
	return func(field *grib2.Field) error {
		if uint64(count) != uint64(field.Grid.Points) {
			return fmt.Errorf("%w: the field has %d points, not %d", gridpress.ErrArgument, field.Grid.Points, count)
		}
		return use(field)
	}
}

func doubles(pointer unsafe.Pointer, count C.size_t) []float64 {
	return unsafe.Slice((*float64)(pointer), count)
}

//export gridpress_go_grib_attach
func gridpress_go_grib_attach(message, key *C.char, source unsafe.Pointer) C.gridpress_status {
	return gribStatus(message, func() error { return attach(C.GoString(key), source) }, unsafe.Pointer(key))
}

//export gridpress_go_grib_scan
func gridpress_go_grib_scan(message, path, filter *C.char, partial C.int, text **C.char) C.gridpress_status {
	list := func(fields []*grib2.Field) error {
		pairs := make([][2]any, len(fields))
		for i, field := range fields {
			pairs[i] = [2]any{field.Address, field.Grid.Shape()}
		}
		return putJSON(text, pairs)
	}
	return gribStatus(message, func() error {
		return selectFields([]string{C.GoString(path)}, filter, partial != 0, list)
	}, unsafe.Pointer(path))
}

//export gridpress_go_grib_datasets
func gridpress_go_grib_datasets(message, path, filter *C.char, text **C.char) C.gridpress_status {
	return gridpress_go_grib_datasets_of(message, &path, 1, filter, 0, text)
}

//export gridpress_go_grib_datasets_of
func gridpress_go_grib_datasets_of(
	message *C.char, paths **C.char, count C.size_t, filter *C.char, forStore C.int, text **C.char,
) C.gridpress_status {
	describe := func(fields []*grib2.Field) (err error) {
		var datasets []*grib2.Dataset
		var wide map[*grib2.Variable]bool
		if forStore == 0 {
			datasets = grib2.Group(fields)
		} else {
			datasets = grib2.GroupAlongTime(fields)
			grib2.KeepPlacesOnce(datasets)
			wide, err = grib2.NeedFloat64(datasets)
			if err != nil {
				return err
			}
		}
		list := make([]any, len(datasets))
		for i, dataset := range datasets {
			list[i] = datasetJSON(dataset, wide)
		}
		return putJSON(text, list)
	}
	return gribStatus(message, func() error {
		var names []string
		for _, path := range unsafe.Slice(paths, count) {
			if path == nil {
				return fmt.Errorf("%w: a path is null", gridpress.ErrArgument)
			}
			names = append(names, C.GoString(path))
		}
		return selectFields(names, filter, false, describe)
	}, unsafe.Pointer(paths))
}

//export gridpress_go_grib_keys
func gridpress_go_grib_keys(message, path, address *C.char, text **C.char) C.gridpress_status {
	call := fieldCall{message, path, address, false}
	return call.run(func(field *grib2.Field) error { return putJSON(text, field.Keys()) })
}

//export gridpress_go_grib_values
func gridpress_go_grib_values(
	message, path, address *C.char, kind C.gridpress_type, values unsafe.Pointer, count C.size_t, threads C.int,
) C.gridpress_status {
	call := fieldCall{message, path, address, true}
	return call.run(wholeGrid(count, func(field *grib2.Field) (err error) {
		switch kind {
		case C.GRIDPRESS_FLOAT32:
			_, err = grib2.Decode(field, unsafe.Slice((*float32)(values), count), int(threads))
		case C.GRIDPRESS_FLOAT64:
			_, err = grib2.Decode(field, doubles(values, count), int(threads))
		default:
			err = fmt.Errorf("%w: GRIB values are float32 or float64", gridpress.ErrArgument)
		}
		return err
	}), values)
}

//export gridpress_go_grib_latlons
func gridpress_go_grib_latlons(
	message, path, address *C.char, first C.size_t, lats, lons unsafe.Pointer, count C.size_t,
) C.gridpress_status {
	call := fieldCall{message, path, address, false}
	return call.run(func(field *grib2.Field) error {
		return field.Grid.LatLons(int(first), doubles(lats, count), doubles(lons, count))
	}, lats, lons)
}

//export gridpress_go_grib_turn_winds
func gridpress_go_grib_turn_winds(
	message, path, address *C.char, u, v unsafe.Pointer, count C.size_t,
) C.gridpress_status {
	call := fieldCall{message, path, address, false}
	return call.run(wholeGrid(count, func(field *grib2.Field) error {
		return field.Grid.TurnWinds(0, doubles(u, count), doubles(v, count))
	}), u, v)
}

//export gridpress_go_grib_sample
func gridpress_go_grib_sample(
	message, path, address *C.char, lats, lons unsafe.Pointer, count C.size_t, rows, columns, values unsafe.Pointer,
) C.gridpress_status {
	call := fieldCall{message, path, address, values != nil}
	return call.run(func(field *grib2.Field) error {
		places := make([]grib2.Place, count)
		for i := range places {
			places[i] = grib2.Place{Lat: doubles(lats, count)[i], Lon: doubles(lons, count)[i]}
			row, column, inside, err := field.Grid.Index(places[i].Lat, places[i].Lon)
			if err != nil {
				return err
			}
			if !inside {
				row, column = math.NaN(), math.NaN()
			}
			doubles(rows, count)[i], doubles(columns, count)[i] = row, column
		}
		if values == nil {
			return nil
		}
		samples, err := field.Sample(places)
		for i, sample := range samples {
			doubles(values, count)[i] = sample.Value
		}
		return err
	}, lats, lons, rows, columns)
}
