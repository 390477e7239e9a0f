package main

// #include "gridpress.h"
import "C"

import (
	"encoding/json"
	"fmt"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/lossy"
)

//export gridpress_go_quantize
func gridpress_go_quantize(message *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, require *C.char, out unsafe.Pointer) C.gridpress_status {
	return status(message, func() error {
		array, layout, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		return gridpress.QuantizeBytes(bytesAt(out, C.size_t(len(array))), array, layout, C.GoString(require))
	})
}

//export gridpress_go_check
func gridpress_go_check(message *C.char, original, decoded unsafe.Pointer, cLayout *C.gridpress_layout, require *C.char, ok *C.int, text **C.char) C.gridpress_status {
	return status(message, func() error {
		*ok = 0
		array, layout, err := arrayAt(original, cLayout)
		if err != nil {
			return err
		}
		report, err := gridpress.CheckBytes(array, bytesAt(decoded, C.size_t(len(array))), layout, C.GoString(require))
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

//export gridpress_go_resolve
func gridpress_go_resolve(message, text *C.char, result **C.char) C.gridpress_status {
	return status(message, func() error {
		var dataset struct {
			Variables []struct {
				lossy.Description
				Type uint8
			}
			Requests []struct{ Variable, Require string }
			Force    bool
		}
		if err := takeJSON(text, &dataset); err != nil {
			return err
		}
		requests := make([]lossy.Request, len(dataset.Requests))
		for i, request := range dataset.Requests {
			var err error
			if requests[i].Variable = request.Variable; request.Variable == "" {
				requests[i].Variable, requests[i].Require, err = lossy.ParseScoped(request.Require)
			} else if requests[i].Require, err = lossy.Parse(request.Require); err != nil {
				err = fmt.Errorf("%s: %w", request.Variable, err)
			}
			if err != nil {
				return refused(err)
			}
		}
		group := make([]lossy.Description, len(dataset.Variables))
		for i, variable := range dataset.Variables {
			group[i] = variable.Description
			if group[i].Type = gridpress.Type(variable.Type); !group[i].Type.Valid() {
				return refused(fmt.Errorf("%s has the unknown %v", variable.Name, group[i].Type))
			}
		}
		resolved, err := lossy.Resolve(group, requests, dataset.Force)
		if err != nil {
			return refused(err)
		}
		type answer struct {
			lossy.Resolved
			NeedsSurvey bool `json:"needs_survey"`
		}
		answers := map[string]answer{}
		for name, r := range resolved {
			answers[name] = answer{r, r.Variable.NeedsSurvey()}
		}
		return putJSON(result, answers)
	})
}

// chunkAt views the caller's chunk of a variable.
func chunkAt(variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t) (*lossy.Variable, lossy.Chunk, error) {
	array, layout, err := arrayAt(data, cLayout)
	v, c := new(lossy.Variable), lossy.Chunk{Type: layout.Type, BigEndian: layout.BigEndian, Shape: layout.Shape, Data: array}
	if err != nil {
		return v, c, err
	}
	if origin != nil {
		c.Origin = ints(unsafe.Slice(origin, len(c.Shape)))
	}
	return v, c, takeJSON(variable, v)
}

//export gridpress_go_survey_chunk
func gridpress_go_survey_chunk(message, variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t, result **C.char) C.gridpress_status {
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
		return putJSON(result, total)
	})
}

//export gridpress_go_encode_chunk
func gridpress_go_encode_chunk(message, variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t,
	cOptions *C.gridpress_options, stream unsafe.Pointer, capacity C.size_t, size *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		v, c, err := chunkAt(variable, data, cLayout, origin)
		if err != nil {
			return err
		}
		return encodeInto(stream, capacity, size, cOptions, func(dst []byte, options gridpress.Options) ([]byte, error) {
			blob, _, err := gridpress.AppendEncodeChunk(dst, v, c, "", options)
			return blob, err
		})
	}, unsafe.Pointer(size))
}

//export gridpress_go_quantize_chunk
func gridpress_go_quantize_chunk(message, variable *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, origin *C.size_t, out unsafe.Pointer) C.gridpress_status {
	return status(message, func() error {
		v, c, err := chunkAt(variable, data, cLayout, origin)
		if err != nil {
			return err
		}
		return refused(v.Quantize(bytesAt(out, C.size_t(len(c.Data))), c))
	})
}
