"""Training Du's cascade: the proposal SVM, then the network on what it proposes."""
