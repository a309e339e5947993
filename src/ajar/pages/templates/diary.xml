<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ origin|urn }}</id>
  <title>{{ name }}’s diary</title>
  <updated>{{ (diary[0].at if diary else at)|iso }}</updated>
  <author><name>{{ name }}</name></author>
  <link rel="alternate" type="text/html" href="diary.html"/>
  <link rel="self" type="application/atom+xml" href="diary.xml"/>
  {% for one in diary[:50] %}
  <entry xml:lang="{{ language }}">
    <id>{{ (origin ~ " " ~ one.cycle)|urn }}</id>
    <title>{{ one.text|one_line(70) }}</title>
    <updated>{{ one.at|iso }}</updated>
    <link rel="alternate" type="text/html" href="diary.html#page-{{ one.cycle }}"/>
    {# Escaped twice: once as HTML, in which a reader keeps her line breaks, and once as XML. #}
    <content type="html">{{ one.text|as_html }}</content>
  </entry>
  {% endfor %}
</feed>
