// Program uses the kinds of control flow that the decoder may come to use, for ../optimize.test.js. It prints a
// number for each, which must not change when the module is optimized.
package main

import (
	"fmt"
	"os"
	"runtime"
)

func main() {
	for _, run := range []func(int) int{twoEntries, resumedInNestedLoops, deepRecursion, deferred} {
		fmt.Println(run(20), run(301))
	}
	// Only the test that expects a trap gives an argument.
	fmt.Println([]string{"in range"}[len(os.Args)-1])
}

// twoEntries has a loop that is entered in its middle too.
func twoEntries(n int) int {
	sum := 0
	if n%2 == 1 {
		goto second
	}
first:
	sum = sum*3%1009 + n
	n--
second:
	sum = sum*5%1013 + 1
	if n > 0 {
		goto first
	}
	return sum
}

// resumedInNestedLoops is unwound and resumed at every value that it receives.
func resumedInNestedLoops(n int) int {
	values := make(chan int)
	go func() {
		for i := range n * n {
			values <- i
		}
	}()
	sum := 0
	for row := range n {
		for column := range n {
			sum = (sum*7 + <-values + row*column) % 10007
		}
	}
	return sum
}

// deepRecursion makes the stack move, and the collector run, while frames hold pointers.
func deepRecursion(n int) int {
	if n == 0 {
		runtime.GC()
		return 0
	}
	row := make([]int, 1000+n)
	row[n] = n
	return deepRecursion(n-1) + row[n]
}

func deferred(n int) (sum int) {
	for i := range n {
		defer func() { sum = (sum*3 + i) % 1009 }()
	}
	return n
}
