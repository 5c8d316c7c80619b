<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds nothing: it names the Delta Lake jars that the test server adds to Spark. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>delta-engine</groupId>
  <artifactId>delta-test-server</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>delta-spark_4.2_2.13</artifactId>
      <version>4.4.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <!-- Spark brings its own Hadoop, Parquet and Jackson. -->
          <includeGroupIds>io.delta,io.unitycatalog</includeGroupIds>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
