/**
 * Comparisons of Rondo's results with onnxruntime's. They live here because this is the lowest
 * module that depends on onnxruntime. A test that needs no onnxruntime belongs with the code that
 * it tests.
 */
package ai.rondo.agreement;
