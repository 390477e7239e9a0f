package lossy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Plan records what the search chose for each block of a chunk, such as "transform:0.0899 grid:0.18". With the same
// values, requirement and level, it rebuilds the same bytes without a search. The empty plan asks for one.
type Plan string

// Exact is the plan of a block that keeps every bit.
const Exact Plan = "exact"

// setting is a plan for one block.
type setting struct {
	family *family
	// step is the size of the family's bins, which grows with the error.
	step float64
	// halvings says for each level how often the guard had the step halved, or is nil.
	halvings []int
}

// share returns how much of the step a level has.
func (s setting) share(level int) float64 {
	if s.halvings == nil {
		return 1
	}
	return math.Ldexp(1, -s.halvings[level])
}

func (s setting) plan() Plan {
	if s.family == nil {
		return Exact
	}
	text := s.family.name + ":" + spell(s.step)
	if slices.ContainsFunc(s.halvings, func(n int) bool { return n != 0 }) {
		text += ":" + strings.Trim(strings.ReplaceAll(fmt.Sprint(s.halvings), " ", ","), "[]")
	}
	return Plan(text)
}

// Blocks returns the plan for each block.
func (p Plan) Blocks() []Plan {
	var blocks []Plan
	for block := range strings.FieldsSeq(string(p)) {
		blocks = append(blocks, Plan(block))
	}
	return blocks
}

// Join returns the plan of a chunk whose blocks have those.
func Join(blocks []Plan) Plan { return Plan(join(blocks, " ")) }

func (p Plan) String() string { return string(p) }

// setting reads one block's plan. The exact one has no family.
func (p Plan) setting(levels int) (s setting, err error) {
	if p == Exact {
		return s, nil
	}
	malformed := fmt.Errorf("the plan %q is not one that this version wrote for this shape", p)
	parts := strings.Split(string(p), ":")
	index := slices.IndexFunc(families, func(f *family) bool { return f.name == parts[0] })
	if index < 0 || len(parts) < 2 || len(parts) > 3 {
		return s, malformed
	}
	s.family = families[index]
	if s.step, err = strconv.ParseFloat(parts[1], 64); err != nil || !(s.step > 0) {
		return s, malformed
	}
	if len(parts) == 2 {
		return s, nil
	}
	for text := range strings.SplitSeq(parts[2], ",") {
		n, err := strconv.ParseInt(text, 10, 16)
		if err != nil || n < 0 {
			return s, malformed
		}
		s.halvings = append(s.halvings, int(n))
	}
	if len(s.halvings) != levels {
		return s, malformed
	}
	return s, nil
}

// unlimited is below the step of a logarithmic family whose gaps no absolute bound limits.
const unlimited = math.MaxFloat64 / 4

// Summarize returns the families that plans use, commonest first, and the range of their steps, in stored units.
func Summarize(plans []Plan) (family, setting string) {
	uses := map[string]int{}
	var steps []float64
	for _, block := range Join(plans).Blocks() {
		parts := strings.Split(string(block)+":", ":")
		uses[parts[0]]++
		if step, err := strconv.ParseFloat(parts[1], 64); err == nil && step < unlimited {
			steps = append(steps, step)
		} else if err == nil {
			setting = "step in proportion to the value"
		}
	}
	names := slices.Sorted(maps.Keys(uses))
	slices.SortStableFunc(names, func(a, b string) int { return uses[b] - uses[a] })
	if len(steps) > 0 {
		setting = fmt.Sprintf("step %.4g", slices.Min(steps))
		if slices.Max(steps) > slices.Min(steps) {
			setting += fmt.Sprintf(" to %.4g", slices.Max(steps))
		}
	}
	return strings.Join(names, ", "), setting
}
