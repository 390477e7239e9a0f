// Package lossy stores an array as small as a stated requirement allows, and checks the result before it returns it.
//
// Most programs need only Options.Require, Quantize and Check in the root package. This one is for writers of whole
// datasets, which work a chunk at a time:
//
//  1. [Resolve] turns a dataset's attributes and the user's requests into a [Variable] for each array that may lose.
//  2. [Variable.SurveyChunk] and Survey.Merge learn what must be known of the whole array.
//  3. The root package's AppendEncodeChunk, or [Variable.Quantize], works on each [Chunk].
//  4. [Variable.TallyChunk], Tally.Merge and [Variable.Report] judge the result.
//
// The work is done in the internal packages. Package requirement is the language, and check decides whether values
// meet it. Package families has the ways of coming near the values, and search picks the smallest that passes the
// check. What attributes mean is in the module's internal/cf.
package lossy
