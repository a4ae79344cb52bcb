// Rote is the command line: it runs browser automations on this machine or, also as kubectl-rote, on a cluster.
package main

import (
	"os"

	"rote.dev/rote/internal/cli"
)

func main() { os.Exit(cli.Main()) }
