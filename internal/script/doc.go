// Package script is the Script language: it validates Scripts, and evaluates their templates and expressions.
package script
