//go:build !reader

package main

// #include "gridpress.h"
import "C"

import (
	"fmt"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/requests"
	"github.com/gridpress/gridpress/lossy"
)

// resolveRequest is what gridpress_resolve and gridpress_classify take. See include/gridpress/lossy.h.
type resolveRequest struct {
	Variables []struct {
		lossy.Description
		Type uint8
	}
	Requests []struct{ Variable, Require string }
	requests.Options
}

func (d *resolveRequest) descriptions() ([]lossy.Description, error) {
	descriptions := make([]lossy.Description, len(d.Variables))
	for i, variable := range d.Variables {
		description := variable.Description
		description.Type = gridpress.Type(variable.Type)
		if !description.Type.Valid() {
			return nil, fmt.Errorf("%s has the unknown %v", variable.Name, description.Type)
		}
		if len(description.Dims) > len(description.Shape) {
			return nil, fmt.Errorf("%s has the dimensions %v, but the shape %v",
				variable.Name, description.Dims, description.Shape)
		}
		descriptions[i] = description
	}
	return descriptions, nil
}

func (d *resolveRequest) stated() (all []requests.Stated, err error) {
	for _, request := range d.Requests {
		stated, err := requests.Parse(request.Variable, request.Require)
		if err != nil {
			return nil, err
		}
		all = append(all, stated)
	}
	return all, nil
}

type resolvedJSON struct {
	lossy.Resolved
	NeedsSurvey bool      `json:"needs_survey"`
	Record      cf.Record `json:"record"`
}

func (d *resolveRequest) resolve() (answers map[string]resolvedJSON, notes []string, err error) {
	stated, err := d.stated()
	if err != nil {
		return nil, nil, err
	}
	descriptions, err := d.descriptions()
	if err != nil {
		return nil, nil, err
	}
	resolved, notes, err := requests.Resolve(descriptions, stated, d.Options)
	if err != nil {
		return nil, nil, err
	}
	answers = map[string]resolvedJSON{}
	for name, r := range resolved {
		record := cf.NewRecord(r.Recorded.String(), r.KeptBits, gridpress.Version)
		answers[name] = resolvedJSON{Resolved: r, NeedsSurvey: r.Variable.NeedsSurvey(), Record: record}
	}
	return answers, notes, nil
}

//export gridpress_go_read_requirements
func gridpress_go_read_requirements(message, path *C.char, result **C.char) C.gridpress_status {
	return status(message, func() error {
		lines, err := requests.ReadFile(C.GoString(path))
		if err != nil {
			return refused(err)
		}
		return putJSON(result, lines)
	})
}

//export gridpress_go_resolve
func gridpress_go_resolve(message, text *C.char, result **C.char) C.gridpress_status {
	return status(message, func() error {
		var dataset resolveRequest
		if err := takeJSON(text, &dataset); err != nil {
			return err
		}
		answers, notes, err := dataset.resolve()
		if err != nil {
			return refused(err)
		}
		if len(notes) == 0 {
			return putJSON(result, answers)
		}
		// No variable's name is empty, so the notes cannot be taken for one.
		withNotes := map[string]any{"": notes}
		for name, answer := range answers {
			withNotes[name] = answer
		}
		return putJSON(result, withNotes)
	})
}

type classJSON struct {
	Role        cf.Role  `json:"role"`
	EarlierLoss string   `json:"earlier_loss"`
	Perishable  []string `json:"perishable"`
}

//export gridpress_go_classify
func gridpress_go_classify(message, text *C.char, result **C.char) C.gridpress_status {
	return status(message, func() error {
		var given resolveRequest
		if err := takeJSON(text, &given); err != nil {
			return err
		}
		descriptions, err := given.descriptions()
		if err != nil {
			return refused(err)
		}
		roles := cf.NewDataset(descriptions).Roles()
		classes := map[string]classJSON{}
		for _, d := range descriptions {
			classes[d.Name] = classJSON{roles[d.Name], d.EarlierLoss(), d.Perishable()}
		}
		return putJSON(result, classes)
	})
}
