//go:build !linux

package worker

import "os/exec"

func startChild(process *exec.Cmd) error { return process.Start() }
