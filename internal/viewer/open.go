package viewer

import (
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"runtime"
)

// Open shows a link in the user's browser. Call cleanUp once the link is of no more use.
//
// Every user of a machine can read a program's arguments, so the browser is given a private file that leads to the link.
func Open(link string) (cleanUp func(), err error) {
	opener := []string{"xdg-open"}
	switch {
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "":
		return nil, errors.New("there is no desktop here")
	}
	file, err := os.CreateTemp("", "rote-view-*.html")
	if err != nil {
		return nil, err
	}
	cleanUp = func() { _ = os.Remove(file.Name()) }
	_, err = fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0;url=%[1]s"><a href="%[1]s">Open the viewer</a>`, html.EscapeString(link))
	command := exec.Command(opener[0], append(opener[1:], file.Name())...)
	if err = errors.Join(err, file.Close()); err == nil {
		err = command.Start()
	}
	if err != nil {
		cleanUp()
		return nil, err
	}
	go func() { _ = command.Wait() }() // It may last as long as the browser.
	return cleanUp, nil
}
