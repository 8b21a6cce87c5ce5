<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rondo-flink</artifactId>
  <name>Rondo for Flink</name>
  <description>Functions that run Rondo streams and sessions in Apache Flink.</description>

  <properties>
    <!-- Flink's jars are not modules. -->
    <maven.javadoc.legacyMode>true</maven.javadoc.legacyMode>
    <module.name>ai.rondo.flink</module.name>
    <flink.version>2.3.0</flink.version>
    <throughput.records>1000000</throughput.records>
  </properties>

  <dependencies>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-provider</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-datagen</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Measures throughput once the tests are compiled; see docs/flink.md. -->
    <profile>
      <id>throughput</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.5.0</version>
            <executions>
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <classpathScope>test</classpathScope>
                  <arguments>
                    <argument>--add-modules=jdk.incubator.vector</argument>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>ai.rondo.flink.Throughput</argument>
                    <argument>${throughput.records}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
