//go:build !linux

package main

import "errors"

func hideMemory() error { return errors.New("the runner works only on Linux; elsewhere, use rote run") }
