package main

func Example() {
	main()
	// Output: cancelled: true
}
