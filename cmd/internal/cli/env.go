// Package cli holds what all commands share: streams, exit codes, the Java tools' flag grammar and rendering.
package cli

import (
	"bufio"
	"io"
	"time"
)

// Env is a command's surroundings.
type Env struct {
	Stdin io.Reader
	// Out buffers Stdout, and keeps its first error for the end of the command.
	Out            *bufio.Writer
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Now            func() time.Time
	// Interactive is true if both Stdin and Stdout are a terminal, and ShowProgress if Stderr is one.
	Interactive, ShowProgress bool
	// AsJavaTool is true if kgo was called by the name of one of Kafka's tools.
	AsJavaTool bool
}

// Print writes to standard output.
func (e *Env) Print(text string) { _, _ = e.Out.WriteString(text) }

// Println writes a line to standard output.
func (e *Env) Println(line string) { e.Print(line + "\n") }

// Flush shows what has been printed so far.
func (e *Env) Flush() { _ = e.Out.Flush() }

// Notice writes a line to standard error, after all that has been printed, since harnesses merge the two.
func (e *Env) Notice(line string) {
	e.Flush()
	_, _ = io.WriteString(e.Stderr, line+"\n")
}
