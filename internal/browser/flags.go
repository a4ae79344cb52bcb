package browser

import (
	"os"
	"strings"
)

func flags(options Options, dir string) []string {
	list := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + dir, "--no-startup-window",
		"--no-first-run", "--no-default-browser-check", "--hide-scrollbars", "--mute-audio",
		// Nothing but the page uses the network, or the machine's key ring.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-default-apps", "--disable-extensions", "--disable-component-extensions-with-background-pages",
		"--disable-client-side-phishing-detection", "--disable-domain-reliability", "--disable-field-trial-config",
		"--metrics-recording-only", "--password-store=basic", "--use-mock-keychain",
		// A tab behind another runs at full speed, and a new page takes input before its first paint.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
		"--disable-renderer-backgrounding", "--disable-ipc-flooding-protection", "--disable-hang-monitor",
		"--allow-pre-commit-input", "--disable-popup-blocking", "--disable-smooth-scrolling",
		// Going back loads the page, as the events that Rote waits on assume.
		"--disable-back-forward-cache",
		// A pod's /dev/shm holds 64 MiB.
		"--disable-dev-shm-usage",
		"--disable-gpu",
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
		"--disable-features=" + strings.Join([]string{
			"PaintHolding", "DeferRendererTasksAfterInput", "RenderDocument", "Prerender2", "HttpsUpgrades", "Translate",
			"MediaRouter", "OptimizationHints", "AutofillServerCommunication",
		}, ","),
	}
	if options.NoSandbox || os.Geteuid() == 0 {
		list = append(list, "--no-sandbox")
	}
	return list
}

// passedOn are the only variables that Chrome gets, since the others may hold keys and secrets.
var passedOn = []string{
	"PATH", "HOME", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE",
	"XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "SystemRoot", "USERPROFILE", "LOCALAPPDATA", "TEMP",
}

func environment(dir string) []string {
	// Chrome's own temporary files go with its profile.
	env := []string{"TMPDIR=" + dir}
	for _, name := range passedOn {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
