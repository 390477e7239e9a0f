// Capi is the Go half of the C library, built with -buildmode=c-shared.
//
// Programs never load it themselves. They call the thin C library in the loader folder, which
// loads this one on first use and again after a fork, and resets the floating-point environment.
//
// A call gridpress_NAME has three parts: its declaration under include/, a GRIDPRESS_FORWARD
// line in a file of the loader folder, and a function gridpress_go_NAME exported here, whose
// first parameter is the buffer for a failure's message and whose body runs inside [status].
//
// The calls on whole files are built only for Linux. The build tag reader keeps only the calls that decode
// arrays and the filter's chunks, which makes a small library.
package main

func main() {}
