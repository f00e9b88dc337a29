# A static blog in two languages.
- title: 博客加上深色模式
  model: deepseek-flash
  steps:
    - user: 给博客加个深色模式，跟随系统就行，不要切换按钮。
      at: 2026-08-01 06:40:00
    - read: assets/style.css
      error: "File not found: /srv/blog/assets/style.css"
    - bash: git ls-files '*.css'
      why: Find the styles
      output: assets/css/main.css
    - read: assets/css/main.css
      output: |
        body { color: #222; background: #fff; font: 17px/1.75 system-ui; }
        a { color: #0b57d0; }
    - edit: assets/css/main.css
      old: "a { color: #0b57d0; }"
      new: |
        a { color: #0b57d0; }
        @media (prefers-color-scheme: dark) {
          body { color: #ddd; background: #16181d; }
          a { color: #8ab4f8; }
        }
    - say: 加好了，只用了一条 `prefers-color-scheme` 媒体查询，不需要 JavaScript。链接换成了浅蓝色，在深色背景上更容易看清。

- title: Translate the post about rain gauges
  model: deepseek-v4-pro
  steps:
    - user: Translate content/zh/rain-gauge.md into English. Keep it casual.
      at: 2026-09-11 20:15:00
    - read: content/zh/rain-gauge.md
      output: |
        # 一片叶子毁了一个月的数据

        四月天天下雨，我的雨量计却说只下了 38 毫米。折腾了半天代码，最后发现是漏斗里卡了一片叶子。
        真是踏破铁鞋无觅处。
    - write: content/en/rain-gauge.md
      content: |
        # One leaf ruined a month of data

        It rained every day in April, yet my gauge claimed just 38 mm. After half a day of poking at the code, I found
        a leaf stuck in the funnel. It was right under my nose the whole time.
    - say: |
        The translation is `content/en/rain-gauge.md`. I rendered 踏破铁鞋无觅处 as "right under my nose", because
        the literal "wearing out iron shoes in the search" would need a footnote.

- title: RSS 里的图片显示不出来
  model: deepseek-flash
  steps:
    - user: 有读者说 RSS 阅读器里看不到图片，网页上是正常的。
      at: 2026-09-29 13:44:00
    - bash: hugo --quiet && grep -o 'img src=[^ ]*' public/index.xml | head -2
      why: Build the site
      output: |
        img src=&#34;/images/gauge.jpg&#34;
        img src=&#34;/images/leaf.jpg&#34;
    - edit: layouts/_default/_markup/render-image.html
      old: src="{{ .Destination }}"
      new: src="{{ .Destination | absURL }}"
    - bash: hugo --quiet && grep -o 'img src=[^ ]*' public/index.xml | head -1
      why: Build the site
      output: img src=&#34;https://blog.example.org/images/gauge.jpg&#34;
    - say: 订阅源里的图片用的是相对路径，有些阅读器不会补全域名。现在改成了绝对地址，重新发布后就能看到。
