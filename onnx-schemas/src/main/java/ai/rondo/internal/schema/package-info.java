/** What each operator takes and gives, by opset. */
@NullMarked
package ai.rondo.internal.schema;

import org.jspecify.annotations.NullMarked;
