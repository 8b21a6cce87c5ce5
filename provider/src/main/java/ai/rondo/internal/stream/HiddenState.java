package ai.rondo.internal.stream;

import ai.rondo.graph.Node;

/**
 * A state of a recurrent node that the model does not expose.
 *
 * @param node the node, as it was before its states were exposed
 * @param output the position of the state's final value among the operator's outputs
 * @param input the input that takes the state once it is exposed
 */
public record HiddenState(Node node, int output, String input) {}
