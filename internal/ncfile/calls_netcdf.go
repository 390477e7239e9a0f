package ncfile

import (
	"fmt"
	"os"
)

// This file has the calls of libnetcdf.

// libnetcdf's numbers for things. A file has the number of its root group.
type (
	ncGroup     int32
	ncVariable  int32
	ncDimension int32
	ncType      int32
)

// Constants of libnetcdf's.
const (
	ncGlobal   ncVariable = -1 // stands for a group, where attributes are asked for
	ncChar     ncType     = 2
	ncDouble   ncType     = 6 // the last type of the classic format
	ncMaxName             = 256
	ncReadOnly            = 0
	ncNoFill              = 0x100
)

// descriptorPath returns a second name for an open file. The real name is never given to libnetcdf, which takes
// backslashes for slashes, and some other names for URLs or Windows drives.
func descriptorPath(file *os.File) string { return fmt.Sprintf("/dev/fd/%d", file.Fd()) }

func (s *session) ncInitialize() { s.callNetCDF("nc_initialize") }

func (s *session) ncOpen(file *os.File) (root ncGroup) {
	s.callNetCDF("nc_open", text(descriptorPath(file)), word(ncReadOnly), result(&root))
	return root
}

// ncCreate starts a netCDF-3 file in which only what is written is filled.
func (s *session) ncCreate(file *os.File, mode, bufferSize int) (root ncGroup) {
	s.callNetCDF("nc__create", text(descriptorPath(file)), word(mode), word(0), result(&bufferSize), result(&root))
	var oldMode int32
	s.callNetCDF("nc_set_fill", word(root), word(ncNoFill), result(&oldMode))
	return root
}

func (s *session) ncEndDefinitions(root ncGroup) { s.callNetCDF("nc_enddef", word(root)) }

func (s *session) ncSync(root ncGroup) { s.callNetCDF("nc_sync", word(root)) }

// ncClose closes a file even if an earlier call of the session has failed.
func (s *session) ncClose(root ncGroup) {
	var closing session
	closing.callNetCDF("nc_close", word(root))
	s.fail(closing.err)
}

func (s *session) ncFormat(root ncGroup) (format int32) {
	s.callNetCDF("nc_inq_format", word(root), result(&format))
	return format
}

// ncList calls a function that gives a count and a list, once for each. The last argument is nc_inq_dimids' choice to
// leave out the dimensions of parent groups, which the other functions do not look at.
func ncList[T ~int32](s *session, function string, group ncGroup) []T {
	var count int32
	s.callNetCDF(function, word(group), result(&count), none, flag(false))
	ids := make([]T, count)
	s.callNetCDF(function, word(group), result(&count), array(ids), flag(false))
	return ids
}

func (s *session) ncGroups(group ncGroup) []ncGroup { return ncList[ncGroup](s, "nc_inq_grps", group) }

func (s *session) ncUserTypes(group ncGroup) []ncType {
	return ncList[ncType](s, "nc_inq_typeids", group)
}

func (s *session) ncVariables(group ncGroup) []ncVariable {
	return ncList[ncVariable](s, "nc_inq_varids", group)
}

func (s *session) ncDimensions(group ncGroup) []ncDimension {
	return ncList[ncDimension](s, "nc_inq_dimids", group)
}

func (s *session) ncUnlimitedDimensions(group ncGroup) []ncDimension {
	return ncList[ncDimension](s, "nc_inq_unlimdims", group)
}

func (s *session) ncGroupName(group ncGroup) string {
	name := make([]byte, ncMaxName+1)
	s.callNetCDF("nc_inq_grpname", word(group), array(name))
	return cString(name)
}

func (s *session) ncDimension(group ncGroup, id ncDimension) (string, int) {
	name := make([]byte, ncMaxName+1)
	var length int
	s.callNetCDF("nc_inq_dim", word(group), word(id), array(name), result(&length))
	return cString(name), length
}

// ncDefineDimension takes a length of 0 for the unlimited dimension.
func (s *session) ncDefineDimension(root ncGroup, name string, length int) (id ncDimension) {
	s.callNetCDF("nc_def_dim", word(root), text(name), word(length), result(&id))
	return id
}

func (s *session) ncVariableName(group ncGroup, id ncVariable) string {
	name := make([]byte, ncMaxName+1)
	s.callNetCDF("nc_inq_varname", word(group), word(id), array(name))
	return cString(name)
}

func (s *session) ncVariableType(group ncGroup, id ncVariable) (t ncType) {
	s.callNetCDF("nc_inq_vartype", word(group), word(id), result(&t))
	return t
}

func (s *session) ncVariableDimensions(group ncGroup, id ncVariable) []ncDimension {
	var rank int32
	s.callNetCDF("nc_inq_varndims", word(group), word(id), result(&rank))
	dimensions := make([]ncDimension, rank)
	s.callNetCDF("nc_inq_vardimid", word(group), word(id), array(dimensions))
	return dimensions
}

func (s *session) ncDefineVariable(root ncGroup, name string, t ncType, dimensions []ncDimension) (id ncVariable) {
	s.callNetCDF("nc_def_var", word(root), text(name), word(t), word(len(dimensions)), array(dimensions), result(&id))
	return id
}

func (s *session) ncWriteValues(root ncGroup, id ncVariable, box Box, values []byte) {
	s.callNetCDF("nc_put_vara", word(root), word(id), array(box.Start), array(box.Count), array(values))
}

func (s *session) ncAttributeNames(group ncGroup, id ncVariable) []string {
	var count int32
	s.callNetCDF("nc_inq_varnatts", word(group), word(id), result(&count))
	names := make([]string, count)
	name := make([]byte, ncMaxName+1)
	for i := range names {
		s.callNetCDF("nc_inq_attname", word(group), word(id), word(i), array(name))
		names[i] = cString(name)
	}
	return names
}

// ncAttribute returns an attribute's type, and the number of its values.
func (s *session) ncAttribute(group ncGroup, id ncVariable, name string) (t ncType, length int) {
	s.callNetCDF("nc_inq_att", word(group), word(id), text(name), result(&t), result(&length))
	return t, length
}

func (s *session) ncReadAttribute(group ncGroup, id ncVariable, name string, values []byte) {
	s.callNetCDF("nc_get_att", word(group), word(id), text(name), array(values))
}

func (s *session) ncWriteAttribute(root ncGroup, id ncVariable, name string, t ncType, length int, values []byte) {
	s.callNetCDF("nc_put_att", word(root), word(id), text(name), word(t), word(length), array(values))
}
