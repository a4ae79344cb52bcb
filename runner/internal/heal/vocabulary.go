package heal

import (
	"regexp"
	"strings"
	"sync"
)

// synonyms has one meaning to a line. The first word stands for the others.
const synonyms = `
signin, sign in, log in, login, log on, logon, sign on, anmelden, einloggen, se connecter, connexion, iniciar sesión
signout, sign out, log out, logout, log off, sign off, abmelden, ausloggen, déconnexion, cerrar sesión
signup, sign up, register, create account, create an account, registrieren
username, user name, user id, userid, login id, login name
email, e mail, email address, e mail address
password, passphrase, pass phrase
phone, telephone, phone number, telephone number, tel
firstname, first name, given name, forename
lastname, last name, family name, surname
postcode, postal code, post code, zip, zip code
birthday, date of birth, birth date, birthdate
quantity, qty
company, organisation, organization, company name
shipping, delivery
cart, basket, bag, shopping cart, shopping bag
checkout, check out
setting, settings, preferences
help, support
next, next page, continue, proceed, next step, go on, forward, weiter, suivant, siguiente, ›, », →, >, >>
previous, previous page, prev, back, go back, zurück, précédent, anterior, ‹, «, ←, <, <<
loadmore, load more, show more, more results
search, find, look up, lookup, suchen
save, store, speichern
delete, remove, erase, trash, löschen, entfernen
edit, modify, change, bearbeiten
view, show, see, open, details, view details, see details, show details
close, dismiss, ×, ✕
cancel, abort, abbrechen
accept, agree, allow
reject, decline, deny, refuse
add, create, new
buy, purchase
reset, clear, start over
enable, activate, turn on, switch on
disable, deactivate, turn off, switch off
finish, done
refresh, reload
start, begin
not, no, dont, do not, never, without, non, nicht, kein, keine, ohne, pas, sans, sin`

// filler words change no meaning.
const filler = `the a an your my our please now here this required optional change changes enter button link to of and`

// contrasts has one choice to a line. Names that take different sides of one, parted by commas, mean different things.
const contrasts = `
save, delete, cancel, edit, view, print, share, archive, copy duplicate, download export, upload import, reset, add, send, buy pay order, sell, refund, preview, publish, search, signin, signout, signup, close, reject, accept approve, restore, move, rename, reply, help, skip
next submit finish ok confirm apply go loadmore, previous, cancel, reset, delete, close, skip, reject, help, signout
next, first, last
older, newer
start resume play, stop pause end
enable on, disable off
expand view, collapse hide
yes, not
increase more up plus, decrease less down minus
ascending asc, descending desc
lock, unlock
deposit, withdraw withdrawal
credit, debit
join, leave
in, out
allow accept, block
billing, shipping
firstname, lastname, middle, username, email, password, phone, fax, postcode, city, country, company, birthday
home personal private, work business office, mobile
from start departure origin min minimum, until end return arrival destination max maximum
old current, add
sender, recipient
public, private
primary, secondary
gross, net
total, subtotal, tax, discount, balance, fee
pdf, csv, xml, json, excel xlsx xls, zip
daily day, weekly week, monthly month, quarterly quarter, yearly annual year
invoice, receipt, statement, quote, report, setting
january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, september sep, october oct, november nov, december dec
monday, tuesday, wednesday, thursday, friday, saturday, sunday`

// qualifiers make another thing of a name that gains or loses one: "Delete" is not "Delete all".
const qualifiers = `not all every everything draft later only other another again repeat retype confirm forgot forgotten permanently as`

// errorWords are what the heading of a page says that stands in for the one that was asked for.
var errorWords = regexp.MustCompile(`(?i)\b(error|not found|unavailable|went wrong|try again|expired|timed out|denied|forbidden|` +
	`unauthori[sz]ed|maintenance|too many requests|signed out|logged out|oops|fehler|erreur|40[0-4]|50[0-4])\b`)

type side struct{ choice, side int }

type vocabulary struct {
	meaning   map[string]string
	filler    map[string]bool
	qualifier map[string]bool
	sides     map[string][]side
}

// longestPhrase is the most words that a synonym has.
const longestPhrase = 3

var known = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{meaning: map[string]string{}, filler: setOf(strings.Fields(filler)), qualifier: setOf(strings.Fields(qualifiers)), sides: map[string][]side{}}
	for line := range strings.Lines(strings.TrimSpace(synonyms)) {
		phrases := strings.Split(strings.TrimSpace(line), ", ")
		for _, phrase := range phrases {
			v.meaning[phrase] = phrases[0]
		}
	}
	for choice, line := range strings.Split(strings.TrimSpace(contrasts), "\n") {
		for i, words := range strings.Split(line, ",") {
			for word := range strings.FieldsSeq(words) {
				v.sides[word] = append(v.sides[word], side{choice, i})
			}
		}
	}
	return v
})

func setOf(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}

var contrastsByHash = sync.OnceValue(func() map[string]string {
	words := map[string]string{}
	for word := range known().sides {
		words[hash(word)] = word
	}
	return words
})

// nothingHere is how a row starts that stands in for the rows.
var nothingHere = regexp.MustCompile(`(?i)^(no |nothing|none\b|0 |there (are|is) no|you (have no|do not|don.t)|sorry|loading|keine |aucun)`)
