package ai.rondo.training;

import ai.rondo.tensor.Tensor;

/**
 * A model's answer for each element of a target, from {@link Trainer#answers}. All three tensors
 * are double, in the target's shape.
 *
 * @param classes the number of classes, which is 2 for a binary loss, or 0 if the answers are
 *     values
 * @param found the output's value or, for a classifier, its most likely class
 * @param wanted the target's value or class
 * @param weights how much each element counts in the loss, apart from class weights. It is 0 for
 *     padding, whether a mask, lengths or a label marks that.
 * @since 0.3.0
 */
public record Answers(int classes, Tensor found, Tensor wanted, Tensor weights) {}
