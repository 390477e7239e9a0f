//go:build !reader

package main

// #include "gridpress.h"
import "C"

import (
	"encoding/json"
	"errors"
	"strings"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/lossy"
)

// quantizingMemory is that of comparing sizes a block at a time, and of a copy of the array.
func quantizingMemory(values, bytes int) int64 {
	return workingMemory(values, plainCost, 1) + int64(bytes)
}

// checkingMemory is small but for two cases: big-endian arrays are swapped, and gradients take both arrays as float64.
func checkingMemory(layout gridpress.Layout, require string) (bytes int64) {
	if layout.BigEndian {
		bytes += 2 * int64(layout.Size())
	}
	if strings.Contains(strings.ToLower(require), "gradient") {
		bytes += 2 * int64(layout.Len()) * int64(gridpress.Float64.Size())
	}
	return bytes
}

//export gridpress_go_quantize
func gridpress_go_quantize(
	message *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, require *C.char, out unsafe.Pointer,
) C.gridpress_status {
	return status(message, func() error {
		array, layout, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		return withRoom(quantizingMemory(layout.Len(), len(array)), func() error {
			return gridpress.QuantizeBytes(bytesAt(out, C.size_t(len(array))), array, layout, C.GoString(require))
		})
	})
}

//export gridpress_go_check
func gridpress_go_check(
	message *C.char, original, decoded unsafe.Pointer, cLayout *C.gridpress_layout, require *C.char,
	ok *C.int, text **C.char,
) C.gridpress_status {
	return status(message, func() error {
		*ok = 0
		array, layout, err := arrayAt(original, cLayout)
		if err != nil {
			return err
		}
		var report lossy.Report
		err = withRoom(checkingMemory(layout, C.GoString(require)), func() error {
			other := bytesAt(decoded, C.size_t(len(array)))
			report, err = gridpress.CheckBytes(array, other, layout, C.GoString(require))
			return err
		})
		if report.OK {
			*ok = 1
		}
		if err != nil || text == nil {
			return err
		}
		return putJSON(text, report)
	}, unsafe.Pointer(ok))
}

// refusal is an ErrArgument whose text is the cause alone.
type refusal struct{ error }

func (refusal) Unwrap() error { return gridpress.ErrArgument }

func refused(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err}
}

func takeJSON(text *C.char, value any) error {
	return refused(json.Unmarshal([]byte(C.GoString(text)), value))
}

// chunkAt views the caller's chunk of a variable.
func chunkAt(
	variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t,
) (*lossy.Variable, lossy.Chunk, error) {
	array, layout, err := arrayAt(data, cLayout)
	if err != nil {
		return nil, lossy.Chunk{}, err
	}
	c := lossy.Chunk{Type: layout.Type, BigEndian: layout.BigEndian, Shape: layout.Shape, Data: array}
	if origin != nil {
		c.Origin = ints(unsafe.Slice(origin, len(c.Shape)))
	}
	v := new(lossy.Variable)
	return v, c, takeJSON(variable, v)
}

//export gridpress_go_survey_chunk
func gridpress_go_survey_chunk(
	message, variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t, result **C.char,
) C.gridpress_status {
	return status(message, func() error {
		v, c, err := chunkAt(variable, data, cLayout, origin)
		if err != nil {
			return err
		}
		survey, err := v.SurveyChunk(c)
		if err != nil {
			return refused(err)
		}
		return putJSON(result, survey)
	})
}

//export gridpress_go_merge_surveys
func gridpress_go_merge_surveys(message, text *C.char, result **C.char) C.gridpress_status {
	return status(message, func() error {
		var surveys []lossy.Survey
		if err := takeJSON(text, &surveys); err != nil {
			return err
		}
		var total lossy.Survey
		for _, survey := range surveys {
			total.Merge(survey)
		}
		return putJSON(result, struct {
			lossy.Survey
			Spares bool `json:"spares"`
		}{total, total.Spares()})
	})
}

//export gridpress_go_encode_chunk
func gridpress_go_encode_chunk(
	message, variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t,
	cOptions *C.gridpress_options, stream unsafe.Pointer, capacity C.size_t, size *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		v, c, err := chunkAt(variable, data, cLayout, origin)
		if err != nil {
			return err
		}
		encode := func(dst []byte, options gridpress.Options) (blob []byte, err error) {
			options.Require = v.Require.String()
			err = withRoom(encodingMemory(gridpress.Layout{Type: c.Type, Shape: c.Shape}, options), func() error {
				blob, _, err = gridpress.AppendEncodeChunk(dst, v, c, "", options)
				return err
			})
			return blob, err
		}
		return encodeInto(stream, capacity, size, cOptions, encode)
	}, unsafe.Pointer(size))
}

//export gridpress_go_quantize_chunk
func gridpress_go_quantize_chunk(
	message, variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t, out unsafe.Pointer,
) C.gridpress_status {
	return status(message, func() error {
		v, c, err := chunkAt(variable, data, cLayout, origin)
		if err != nil {
			return err
		}
		return withRoom(quantizingMemory(len(c.Data)/c.Type.Size(), len(c.Data)), func() error {
			return refused(v.Quantize(bytesAt(out, C.size_t(len(c.Data))), c))
		})
	})
}

//export gridpress_go_tally_chunk
func gridpress_go_tally_chunk(
	message, variable *C.char, original unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t,
	decoded unsafe.Pointer, result **C.char,
) C.gridpress_status {
	return status(message, func() error {
		v, c, err := chunkAt(variable, original, cLayout, origin)
		if err != nil {
			return err
		}
		tally, err := v.TallyChunk(c, bytesAt(decoded, C.size_t(len(c.Data))))
		if err != nil {
			return refused(err)
		}
		return putJSON(result, tally)
	})
}

//export gridpress_go_report_tallies
func gridpress_go_report_tallies(message, variable, text *C.char, result **C.char) C.gridpress_status {
	return status(message, func() error {
		var v lossy.Variable
		var tallies []lossy.Tally
		if err := errors.Join(takeJSON(variable, &v), takeJSON(text, &tallies)); err != nil {
			return err
		}
		var total lossy.Tally
		for _, tally := range tallies {
			total.Merge(tally)
		}
		return putJSON(result, v.Report(total))
	})
}
