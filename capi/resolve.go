//go:build !reader

package main

// #include "gridpress.h"
import "C"

import (
	"fmt"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/lossy"
)

// resolveRequest is what gridpress_resolve and gridpress_classify take. See include/gridpress/lossy.h.
type resolveRequest struct {
	Variables []struct {
		lossy.Description
		Type uint8
	}
	Requests []struct{ Variable, Require string }
	Force    bool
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

func (d *resolveRequest) requests() ([]lossy.Request, error) {
	var requests []lossy.Request
	for _, request := range d.Requests {
		if request.Variable == "" {
			variable, r, err := lossy.ParseScoped(request.Require)
			if err != nil {
				return nil, err
			}
			requests = append(requests, lossy.Request{Variable: variable, Require: r})
			continue
		}
		r, err := lossy.Parse(request.Require)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", request.Variable, err)
		}
		requests = append(requests, lossy.Request{Variable: request.Variable, Require: r})
	}
	return requests, nil
}

type resolvedJSON struct {
	lossy.Resolved
	NeedsSurvey bool      `json:"needs_survey"`
	Record      cf.Record `json:"record"`
}

func (d *resolveRequest) resolve() (map[string]resolvedJSON, error) {
	requests, err := d.requests()
	if err != nil {
		return nil, err
	}
	descriptions, err := d.descriptions()
	if err != nil {
		return nil, err
	}
	resolved, err := lossy.Resolve(descriptions, requests, d.Force)
	if err != nil {
		return nil, err
	}
	answers := map[string]resolvedJSON{}
	for name, r := range resolved {
		record := cf.NewRecord(r.Recorded.String(), r.KeptBits, gridpress.Version)
		answers[name] = resolvedJSON{Resolved: r, NeedsSurvey: r.Variable.NeedsSurvey(), Record: record}
	}
	return answers, nil
}

//export gridpress_go_resolve
func gridpress_go_resolve(message, text *C.char, result **C.char) C.gridpress_status {
	return status(message, func() error {
		var dataset resolveRequest
		if err := takeJSON(text, &dataset); err != nil {
			return err
		}
		answers, err := dataset.resolve()
		if err != nil {
			return refused(err)
		}
		return putJSON(result, answers)
	})
}

type classJSON struct {
	Role        cf.Role      `json:"role"`
	LevelKind   cf.LevelKind `json:"level_kind"`
	EarlierLoss string       `json:"earlier_loss"`
	Perishable  []string     `json:"perishable"`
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
		dataset := cf.NewDataset(descriptions)
		roles := dataset.Roles()
		classes := map[string]classJSON{}
		for _, d := range descriptions {
			classes[d.Name] = classJSON{roles[d.Name], dataset.LevelKind(d), d.EarlierLoss(), d.Perishable()}
		}
		return putJSON(result, classes)
	})
}
