package ncfile

import "slices"

// SystemPluginFolder returns the first folder in which HDF5 looks for plugins: the system's HDF5, which tools such
// as ncdump and CDO use, where there is one. It must come before any other call.
func SystemPluginFolder() (string, error) {
	if !slices.ContainsFunc(systemLibraries, func(name string) bool { return Load(name, false) == nil }) {
		if err := Load("", false); err != nil {
			return "", err
		}
	}
	var s session
	folder := make([]byte, 4096)
	s.size("H5PLget", 0, folder, len(folder))
	return cString(folder), s.err
}
