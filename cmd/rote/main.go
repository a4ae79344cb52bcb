// Rote is the command line: it runs browser automations on this machine.
package main

import (
	"os"

	"rote.dev/rote/internal/cli"
)

func main() { os.Exit(cli.Main()) }
