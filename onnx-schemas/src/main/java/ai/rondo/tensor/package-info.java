/** The values that go into and come out of a model. */
@NullMarked
package ai.rondo.tensor;

import org.jspecify.annotations.NullMarked;
