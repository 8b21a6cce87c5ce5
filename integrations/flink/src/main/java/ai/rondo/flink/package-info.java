/** Rondo in Apache Flink jobs: one stream per key, and stateless scoring. */
@NullMarked
package ai.rondo.flink;

import org.jspecify.annotations.NullMarked;
